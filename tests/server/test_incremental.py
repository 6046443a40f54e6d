"""A job reads only the loops that it needs, and gives what it would with all of them."""

import json
import random
import tempfile
import time
from contextlib import chdir, closing
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest

import pulse_rules
from pulse_rules.server import conformance, documents, fact_cache, neighbours, registry, relating
from pulse_rules.server.database import open_for_serving
from pulse_rules.server.sandbox import query_facts
from pulse_rules.server.settings import Settings

from ..builders import LINEAR, loop, nests, phase, send
from .support import outcome, sql

pytestmark = pytest.mark.slow

NAMES = [f"acme.n{number}" for number in range(14)]
SIGNAL = """
INSERT INTO signals (
    ce_id, ce_source, ce_type, ce_time, token_kind, data_json, received_at, delivered_to
) VALUES (?, ?, 'x', '2020-01-01T00:00:00Z', 'ConsolidationEvent', '{}', 1, 'acme.n0')
"""


def random_loop(rng, name, version="1.0.0"):
    def other():
        return rng.choice([*NAMES, "acme.absent"])

    def sometimes(value):
        return value if rng.random() < 0.4 else {}

    phases = [
        phase("a:retrieve > b", emits=LINEAR),
        phase("b > a", **sometimes({"takes": LINEAR})),
        phase("side >", **sometimes({"takes": LINEAR, "source": f"loop:{other()}"})),
    ]
    target = sometimes({"to_phase": rng.choice(["side", "b", "z"])})
    nesting = nests(*[other()] * (rng.random() < 0.8), parent=rng.choice([None, None, other()]))
    return loop(
        *phases,
        name=name,
        closure="b a",
        version=version,
        connections=[send("a", LINEAR, other(), **target)] * (rng.random() < 0.7),
        nesting=nesting,
    )


@pytest.fixture
def settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cache").mkdir()
    open_for_serving(db := str(tmp_path / "server.db")).close()
    return Settings(db, cache=str(tmp_path / "cache"))


def store(settings, *manifests):
    """As another server would, which knows nothing of the index."""
    for each in manifests:
        row = (each["loop_id"], each["version"], json.dumps(each))
        values = "(?, ?, '0.2', NULL, 'required', ?, NULL, 1, NULL, NULL)"
        sql(settings.db, f"INSERT OR REPLACE INTO manifests VALUES {values}", *row)


def rows(settings, relation):
    with chdir(tempfile.mkdtemp(dir=".")):
        found = query_facts(settings, f"FROM {relation} ORDER BY ALL", 10_000)["rows"]
    return [tuple(row.values()) for row in found]


def everyone(settings, *given):
    with closing(open_for_serving(settings.db)) as database:
        loops = registry.undamaged(registry.highest(registry.every_version(database)))
    return [each for each in loops if each.value["loop_id"] != given[0].value["loop_id"]]


@pytest.mark.parametrize("seed", range(2))
def test_a_report_is_the_one_that_the_whole_registry_gives(settings, seed, monkeypatch):
    rng = random.Random(seed)
    store(settings, *(random_loop(rng, name) for name in NAMES))
    store(settings, *(random_loop(rng, name, "2.0.0") for name in NAMES[:4]))
    newcomers = [random_loop(rng, name, "3.0.0") for name in rng.sample(NAMES, 6)]

    def reports():
        checked = [conformance.check_manifest(settings, each) for each in newcomers]
        compared = [
            relating.check_compat(settings, each["loop_id"], each) for each in newcomers[:2]
        ]
        return checked, compared

    nearby = reports()
    for module in (conformance, relating):
        monkeypatch.setattr(module, "surroundings", everyone)
    assert nearby == reports()
    assert any("parent-disagrees" in each["counts"] for each in nearby[0])


def test_a_cycle_of_nesting_is_found_however_long(settings):
    store(settings, *(loop(name=a, nesting=nests(b)) for a, b in pairwise([*NAMES[1:], NAMES[0]])))
    report = conformance.check_manifest(settings, loop(name=NAMES[0], nesting=nests(NAMES[1])))
    assert report["counts"]["nesting-cycle"] == 1


def test_so_is_a_cycle_of_waits(settings):
    def relay(name, to):
        waits = phase("b > a", source=f"signal:{LINEAR}", takes=LINEAR, emits=LINEAR)
        return loop("a:retrieve > b", waits, name=name, connections=[send("b", LINEAR, to)])

    store(settings, *(relay(*pair) for pair in pairwise([*NAMES[1:], NAMES[0]])))
    assert conformance.check_manifest(settings, relay(*NAMES[:2]))["counts"] == {
        "loops-deadlock": 1
    }


def test_loops_that_have_nothing_to_do_with_one_are_not_read(settings):
    store(settings, *(loop(name=name) for name in NAMES))
    store(settings, loop(name="acme.sender", connections=[send("a", LINEAR, "acme.main")]))
    newcomer = documents.loop_document(loop(nesting=nests("acme.n9")))
    read = {each.value["loop_id"] for each in documents.surroundings(settings, newcomer)}
    assert read == {"acme.sender", "acme.n9", "acme.n0", "acme.n1"}


def test_a_rule_of_the_users_own_sees_every_loop(settings, tmp_path):
    store(settings, *(loop(name=name) for name in NAMES))
    (rules := tmp_path / "own.dl").write_text(
        '@warning(message: "{N}") crowd(L, V) :- current(L, V), N = count : { current(_, _) }.'
    )
    report = conformance.check_manifest(settings._replace(rules=(str(rules),)), loop())
    assert [each["message"] for each in report["findings"] if each["rule"] == "crowd"] == ["15"]


def test_kept_relations_follow_every_change(settings):
    rng = random.Random(3)
    store(settings, *(random_loop(rng, name) for name in NAMES))
    relations = ["loop", "current", "entry", "reachable", "arrives", "event", "verdict", "token"]
    for turn in range(4):
        with pulse_rules.connect(settings.db) as whole:
            for name in relations:
                columns = "* EXCLUDE (path)" if name == "loop" else "COLUMNS(*)::VARCHAR"
                table = f"(SELECT {columns} FROM {name})"
                assert rows(settings, table) == whole.sql(f"FROM {table} ORDER BY ALL").fetchall()
        store(settings, random_loop(rng, rng.choice(NAMES), rng.choice(["1.0.0", "2.0.0"])))
        sql(settings.db, "DELETE FROM manifests WHERE loop_id = ?", rng.choice(NAMES))
        sql(settings.db, SIGNAL, f"s{turn}", f"loop:{rng.choice(NAMES)}/phase:a")


def test_a_query_derives_only_what_has_changed(settings, monkeypatch):
    store(settings, *(loop(name=name) for name in NAMES))
    read, session_of = [], fact_cache.session_of

    def counting(run, *others):
        read.append(len(run.request.sources))
        return session_of(run, *others)

    monkeypatch.setattr(fact_cache, "session_of", counting)
    assert [len(rows(settings, "phase")) for _ in range(2)] == [28, 28]
    sql(settings.db, SIGNAL, "s1", "pulse://loops/acme.n5")
    assert (len(rows(settings, "phase")), read) == (28, [14])
    store(settings, loop(name="acme.new"))
    assert (len(rows(settings, "phase")), read) == (30, [14, 1])
    assert [len(rows(settings, "finding")) > 0 for _ in range(2)] == [True, True]
    assert read == [14, 1, 16]


def test_a_kept_verdict_ends_with_the_time_that_it_rests_on(server):
    def lost():
        query = "SELECT count(*) AS n FROM finding WHERE test = 'T22'"
        return server.call("query_facts", sql=query)["rows"][0]["n"]

    assert lost() == 0
    expiry = datetime.now(UTC) + timedelta(seconds=3)
    server.call("emit_signal", **outcome(time=(expiry - timedelta(hours=1)).isoformat()))
    assert lost() == 0 or datetime.now(UTC) > expiry
    time.sleep(max((expiry - datetime.now(UTC)).total_seconds(), 0) + 0.05)
    assert lost() == 1


def test_the_index_catches_up_with_a_damaged_row(settings):
    store(settings, loop(connections=[send("a", LINEAR)]))
    with closing(open_for_serving(settings.db)) as database:
        with neighbours.snapshot(database):
            assert neighbours.with_senders(database, ["acme.other"]) == {"acme.main", "acme.other"}
        sql(settings.db, "UPDATE manifests SET manifest_json = '{'")
        with neighbours.snapshot(database):
            assert neighbours.with_senders(database, ["acme.other"]) == {"acme.other"}
