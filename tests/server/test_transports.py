import json
import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import pulse_rules

from ..builders import ROOT, loop
from .support import HELLO, RUNAWAY, SERVE, contents, outcome, over_http, post, sql, unpack

pytestmark = pytest.mark.slow

TOKEN = "s3cret"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


def message(number, method, params):
    return json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params})


def calling(number, tool, **arguments):
    return message(number, "tools/call", {"name": tool, "arguments": arguments})


@pytest.mark.parametrize("through", ["a pipe", "a file"])
def test_a_script_is_answered_whole_with_nothing_but_protocol(tmp_path, through):
    script = [
        message(0, "initialize", HELLO),
        '{"jsonrpc": "2.0", "method": "notifications/initialized"}',
        *("", "not json", calling(1, "validate_manifest", manifest=loop())),
        *(calling(number, "emit_signal", **outcome()) for number in range(2, 600)),
    ]
    (path := tmp_path / "script").write_bytes("\r\n".join(script).encode("utf-8-sig"))
    with path.open("rb") as file:
        result = subprocess.run(
            [*SERVE, "--db", ":memory:", "--log-level", "debug"],
            **({"stdin": file} if through == "a file" else {"input": file.read()}),
            capture_output=True,
            cwd=tmp_path,
        )
    answers = list(map(json.loads, result.stdout.splitlines()))
    [garbled] = (each for each in answers if each["id"] is None)
    answers.remove(garbled)
    assert garbled["error"]["code"] == -32700
    assert sorted(each["id"] for each in answers) == list(range(600))
    assert not any(each["result"].get("isError") for each in answers)
    assert (result.returncode, os.listdir(tmp_path)) == (0, ["script"])


@pytest.mark.parametrize("text", [b"caf\xe9", rb"\ud800"], ids=["latin-1", "half a pair"])
def test_what_is_not_text_is_refused_and_not_stored(server, text):
    server.write(
        calling("odd", "emit_signal", **outcome(id="HERE")).encode().replace(b"HERE", text)
    )
    answer = server.next()
    assert (answer["id"], "error" in answer) == ("odd", True)
    assert server.receive("acme.other") == []


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, "a closed pipe"])
def test_it_stops_cleanly_in_the_middle_of_work(launch, tmp_path, capfd, how):
    (scratch := tmp_path / "scratch").mkdir()
    flags = ("--query-timeout", 3600, "--log-level", "warn")
    server = launch(*flags, environment={"TMPDIR": str(scratch)}).start()
    server.begin("query_facts", sql=RUNAWAY)
    server.register(loop())
    if isinstance(how, str):
        server.process.stdout.close()
        server.begin("list_loops")
    else:
        server.process.send_signal(how)
    assert server.process.wait(60) == 0
    assert (os.listdir(scratch), capfd.readouterr().err) == ([], "")


def test_a_reply_that_is_on_its_way_outlasts_sigterm(launch):
    server = launch().start()
    for _ in range(100):
        server.call("emit_signal", **outcome(trace_id="x" * 5000))
    server.begin("receive_signal", loop_id="acme.other", limit=100)
    server.process.stdout.peek(1)
    server.process.terminate()
    assert unpack(server.next())[1]["count"] == 100
    assert server.process.wait(60) == 0


@pytest.mark.parametrize("flags", [[], ["--db", "~/.os-pulse/manifests.db"]], ids=str)
def test_the_database_is_in_the_home_folder(tmp_path, flags):
    home = os.environ | {"HOME": str(tmp_path)}
    subprocess.run([*SERVE, *flags], input=b"", env=home, cwd=tmp_path, check=True)
    assert os.listdir(tmp_path) == [".os-pulse"]
    assert sql(tmp_path / ".os-pulse/manifests.db", "SELECT * FROM pulse_rules_format") == [(1,)]


def refusal(*flags):
    result = subprocess.run([*SERVE, *map(str, flags)], input="", capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (2, "")
    assert "Traceback" not in result.stderr
    return result.stderr


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda db: db.write_text("notes"), "not an SQLite database"),
        (lambda db: pulse_rules.load(loop(), db=db), "DuckDB"),
        (lambda db: sql(db, "CREATE TABLE recipes (name)"), "not os-pulse's"),
        (lambda db: sql(db, "CREATE TABLE signals (id)"), "has no column"),
        (lambda db: sql(db, "CREATE TABLE pulse_rules_format AS SELECT 2 AS version"), "newer"),
        (lambda db: db.write_bytes(b"SQLite format 3\0" + b"x" * 5000), "cannot be used"),
    ],
    ids=["text", "facts", "another program's", "another layout", "newer", "damaged"],
)
def test_a_file_that_is_not_its_own_is_left_alone(tmp_path, make, cause):
    make(db := tmp_path / "other.db")
    before = db.read_bytes()
    assert cause in refusal("--db", db)
    assert db.read_bytes() == before


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--tokens", "missing.json"], "missing.json"),
        (["--schema-path", "missing.json"], "missing.json"),
        (["--rules", "bad.dl"], "bad.dl:1"),
        (["--choreographies", ROOT / "examples/returns"], "no choreography"),
        (["--transport", "http", "--host", "0.0.0.0"], "needs a token"),
        (["--transport", "http", "--bearer-token", " "], "empty"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_bad_flag_stops_it_before_it_makes_a_file(folder, flags, cause):
    folder("bad.dl", "oops(")
    assert cause in refusal("--db", "new.db", *flags)
    assert not os.path.exists("new.db")


def test_a_port_that_is_taken_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        flags = ("--db", tmp_path / "x.db", "--transport", "http", "--port", port)
        assert f"cannot listen on 127.0.0.1:{port}" in refusal(*flags)


def test_without_the_extra_it_says_how_to_install_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    status, output, error = cli("serve")
    assert (status, output) == (2, "")
    assert "pulse-rules[mcp]" in error


@pytest.fixture(scope="module")
def sites(tmp_path_factory, private_cache):
    """An open server and a guarded one, on one file."""
    db, guard = tmp_path_factory.mktemp("http") / "pulse.db", {"PULSE_RULES_BEARER_TOKEN": TOKEN}
    with over_http(db) as (plain, _), over_http(db, environment=guard) as (guarded, _):
        yield {"db": db, "plain": plain, "guarded": guarded}


@pytest.mark.parametrize(
    ("site", "headers", "status"),
    [
        ("plain", {}, 200),
        ("plain", {"Origin": "http://localhost:3000"}, 200),
        ("plain", {"Origin": "https://example.invalid"}, 403),
        ("plain", {"Origin": "http://localhost.example.invalid"}, 403),
        ("plain", {"Origin": "null"}, 403),
        ("plain", {"Host": "example.invalid"}, 421),
        ("plain", {"Content-Length": str(2**24 + 1)}, 413),
        ("guarded", BEARER, 200),
        ("guarded", {"Authorization": f"bearer {TOKEN}", "Host": "example.invalid"}, 200),
        ("guarded", BEARER | {"Origin": "https://example.invalid"}, 403),
        ("guarded", {}, 401),
        ("guarded", {"Authorization": "Bearer"}, 401),
        ("guarded", {"Authorization": f"Bearer {TOKEN}x"}, 401),
        ("guarded", {"Authorization": "Bearer é"}, 401),
        ("guarded", {"Authorization": f"Basic {TOKEN}"}, 401),
    ],
    ids=str,
)
def test_http_admits_only_whom_it_should(sites, site, headers, status):
    before = len(contents(sites["db"])["signals"])
    assert post(sites[site], calling(1, "emit_signal", **outcome()), headers)[0] == status
    assert len(contents(sites["db"])["signals"]) - before == (status == 200)


def test_a_body_of_no_stated_length_is_cut_off_at_the_limit(sites):
    chunks = [b" " * 2**20] * 16 + [calling(1, "list_loops").encode()]
    assert post(sites["plain"], iter(chunks), {})[0] == 413
    assert not unpack(json.loads(post(sites["plain"], iter(chunks[1:]), {})[1]))[0]


def test_http_stops_cleanly_and_answers_the_call_under_way(tmp_path):
    flags = ("--query-timeout", 3600, "--log-level", "debug")
    with over_http(tmp_path / "pulse.db", *flags) as (url, process), ThreadPoolExecutor() as pool:
        waiting = pool.submit(post, url, calling(1, "query_facts", sql=RUNAWAY), {})
        next(line for line in process.stderr if line == "DEBUG: 'query_facts'\n")
        process.terminate()
        assert unpack(json.loads(waiting.result()[1])) == (
            True,
            {"error": "the server is stopping"},
        )
        assert "Traceback" not in process.stderr.read()
        assert process.wait(60) == 0
