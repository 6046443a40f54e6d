import json
import os

import pytest

from pulse_rules.server.interface import TOOLS

from ..builders import loop, send
from .support import LONG_AGO, RUNAWAY, outcome, unpack

pytestmark = pytest.mark.slow


def rows(server, query, **options):
    return server.call("query_facts", sql=query, **options)["rows"]


def test_manifests_signals_and_findings_can_be_joined(server):
    server.register(loop(owner="me"))
    server.call("emit_signal", **outcome(time=LONG_AGO))
    query = """
        SELECT owner, rule, (SELECT count(*) FROM event) AS events, [1, 2] AS list, 1 AS list
        FROM loop JOIN finding ON subject = loop_id WHERE test = 'T22';
    """
    expected = {"owner": "me", "rule": "token-lost", "events": 1, "list": [1, 2], "list_1": 1}
    assert rows(server, query) == [expected]


def test_the_mailbox_shows_what_is_delivered(server):
    for name in "ab":
        server.call("emit_signal", **outcome(id=name, to_loop_id=name))
    server.receive("a")
    assert rows(server, "SELECT to_loop FROM mailbox WHERE NOT is_delivered") == [{"to_loop": "b"}]
    assert rows(server, "SELECT token_id FROM mailbox WHERE is_delivered") == [{"token_id": "a"}]


def test_the_example_query_reads_the_highest_versions(server):
    [query] = TOOLS["query_facts"].input_schema["properties"]["sql"]["examples"]
    server.register(loop(connections=[send("b", "OutcomeSignal")]))
    assert len(rows(server, query)) == 1
    server.register(loop(version="2.0.0"))
    assert rows(server, query) == []


def test_the_tables_can_be_discovered_in_an_empty_registry(server):
    assert {"name": "connection"} in rows(server, "SHOW TABLES")
    assert rows(server, "DESCRIBE edge")[2]["column_name"] == "from_phase"
    assert rows(server, "FROM loop") == []


def test_rows_and_their_size_are_capped(server):
    reply = server.call("query_facts", sql="FROM range(10000000000) r(n)", max_rows=2)
    assert (reply["rows"], reply["truncated"]) == ([{"n": 0}, {"n": 1}], True)
    assert not server.call("query_facts", sql="FROM range(2)", max_rows=2)["truncated"]
    wide = server.call("query_facts", sql="SELECT repeat('x', 400000) FROM range(9)")
    assert (wide["count"], wide["truncated"]) == (2, True)
    assert "one row" in server.refused("query_facts", sql="SELECT repeat('x', 2000000)")["error"]


@pytest.mark.parametrize(
    "query",
    [
        *("FROM read_text('{secret}')", "FROM '{secret}'", "FROM read_blob('pulse.db')"),
        "SELECT * FROM loop, phase, read_csv('{secret}')",
        "FROM query('FROM read_text(''{secret}'')')",
        *("FROM glob('{folder}/*')", "FROM glob('*')"),
        "COPY (SELECT 1) TO '{folder}/out.csv'",
        "EXPLAIN ANALYZE COPY (SELECT 1) TO '{folder}/out.csv'",
        *("EXPORT DATABASE '{folder}/out'", "IMPORT DATABASE '{folder}'"),
        "FROM enable_logging(storage = 'file', storage_path = '{folder}/out')",
        *("ATTACH '{folder}/out.duckdb'", "ATTACH ':memory:' AS other"),
        *(
            "INSTALL '{folder}/x.duckdb_extension'",
            "LOAD json",
            "FROM sqlite_scan('pulse.db', 'x')",
        ),
        *("SET enable_external_access = true", "SELECT 1; SELECT 2", "", "-- nothing"),
        *("CREATE TABLE t AS SELECT 1", "DELETE FROM loop", "CREATE PERSISTENT SECRET (TYPE http)"),
    ],
)
def test_a_query_cannot_leave_its_tables(server, tmp_path, query):
    (secret := tmp_path / "secret.csv").write_text("word\nswordfish\n")
    (tmp_path / "schema.sql").write_text("swordfish")
    reply = server.refused("query_facts", sql=query.format(secret=secret, folder=tmp_path))
    assert "swordfish" not in json.dumps(reply)
    assert sorted(os.listdir(tmp_path)) == ["schema.sql", "secret.csv"]


def test_a_query_cannot_have_itself_profiled_to_a_file(server, tmp_path):
    query = f"FROM enable_profiling(save_location = '{tmp_path}/out.json', format = 'json')"
    server.attempt("query_facts", sql=query)
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize(
    "query",
    [
        RUNAWAY,
        "SELECT levenshtein(repeat('ab', 400000), repeat('ba', 400000))",
        "SELECT length(list(repeat('x', 1000000) || n)) FROM range(100000) r(n)",
        "SELECT len(range(1000000000))",
    ],
    ids=["recursion", "one long call", "many strings", "one long list"],
)
def test_a_runaway_query_is_stopped(server, query):
    assert "the query was stopped" in server.refused("query_facts", sql=query)["error"]
    assert rows(server, "SELECT 1 AS n") == [{"n": 1}]


@pytest.mark.parametrize(
    ("query", "cause"),
    [("FROM phses", "did you mean `phase`"), ("FROM zzzz", "SHOW TABLES"), ("SELEC", "syntax")],
)
def test_a_wrong_query_is_explained(server, query, cause):
    assert cause in server.refused("query_facts", sql=query)["error"]


def test_slow_work_holds_up_no_other_call_and_can_be_cancelled(launch, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    server = launch("--query-timeout", 3600, environment={"TMPDIR": str(scratch)}).start()
    stuck = [server.begin("query_facts", sql=RUNAWAY) for _ in range(3)]
    server.call("emit_signal", **outcome())
    server.register(loop())
    assert server.call("audit_trace")["ok"]
    for number in stuck:
        notice = {"method": "notifications/cancelled", "params": {"requestId": number}}
        server.write({"jsonrpc": "2.0", **notice})
    last = server.begin("query_facts", sql="SELECT 1 AS n")
    while (answer := server.next())["id"] != last:
        assert "error" in answer
    assert unpack(answer)[1]["rows"] == [{"n": 1}]
    server.process.stdin.close()
    assert server.process.wait() == 0
    assert os.listdir(scratch) == []
