"""The command, and LangGraph graphs. tests/rules/discovery has what is found in logs."""

import json
import os

import pytest

import pulse_rules
from pulse_rules import InputError, UsageError

from ..builders import ROOT
from ..packs.pulse.traces.support import jsonl
from ..rules.discovery.test_cases import FORK, outline, runs
from ..rules.trace.case import event

AGENT = ROOT / "examples/agent"
TWO_LOOPS = jsonl(*runs("a b", loop="acme.one"), *runs("x y", loop="acme.two"))


def graph(edges, *others):
    """`a>b` is a plain edge, and `a?b` a conditional one. `^` is the start, and `$` the end."""
    text = edges.replace("^", "__start__").replace("$", "__end__")
    pairs = [(each.replace("?", ">").split(">"), "?" in each) for each in text.split()]
    names = dict.fromkeys([*(name for pair, _ in pairs for name in pair), *others])
    return {
        "nodes": [{"id": name} for name in names],
        "edges": [{"source": a, "target": b, "conditional": c} for (a, b), c in pairs],
    }


def test_an_agents_graph_and_its_traces_give_one_manifest():
    drawn = pulse_rules.discover(AGENT / "support.json")
    traced = pulse_rules.discover(AGENT / "monday.jsonl", loop_id="discovered.support")
    assert drawn.manifests == traced.manifests
    assert any("join waits" in each.message for each in drawn.assumptions)


@pytest.mark.parametrize(
    ("edges", "expected"),
    [
        ("^>a a>b a>c b>d c>d d>$", FORK),
        ("^>a a?b a?c b>d c>d d>$", FORK | {"b > d": {}, "c > d": {}}),
        ("^>a a?b a?$ b>a", {"a > b": {"final": True}, "b > a": {}}),
        ("^?a ^?b a>b b>$", {"a > b": {}, "b >": {"initial": True}}),
    ],
)
def test_graph(edges, expected):
    [manifest] = pulse_rules.discover(graph(edges)).manifests
    assert outline(manifest) == expected
    assert pulse_rules.check(manifest).ok


def test_a_graph_keeps_its_faults_for_check():
    [manifest] = pulse_rules.discover(graph("^>a a?b a?stuck b>$ idle>b")).manifests
    tests = pulse_rules.check(manifest).subjects[0].tests
    assert [tests[each] for each in ("T01", "T13", "T14", "T15")] == ["pass"] * 2 + ["fail"] * 2


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (graph("^>a a>$") | {"edges": [{"source": "a", "target": "z"}]}, "`z`"),
        (graph("^>a a>$") | {"nodes": [{"name": "a"}]}, "id"),
        (graph("a>b"), "nothing runs"),
        (graph("^>$"), "no nodes"),
    ],
)
def test_a_bad_graph_is_refused_at_its_line(given, cause, folder):
    with pytest.raises(InputError, match=cause) as caught:
        pulse_rules.discover(folder("agent.json", given))
    assert (caught.value.location.path, bool(caught.value.location.line)) == ("agent.json", True)


@pytest.mark.parametrize("output", ["out.pulse.json", "out.pulse.yaml"])
def test_the_file_reads_back_whatever_the_names(output, cli, folder):
    names = ["1e3", "no", "null", "a: b # c", "\x1b[31m", "0o7", "line\nbreak"]
    log = folder("log.jsonl", jsonl(*runs(list(map(event, names)))))
    status, out, err = cli("discover", log, "--loop-id", "acme.odd", "--output", output)
    assert (status, out, "\x1b" in err) == (0, "", False)
    assert "assumed of acme.odd@0.1.0" in err
    assert pulse_rules.audit(log, output).traces.conforming == 1
    assert pulse_rules.check(output, strict=True).ok


def test_several_loops_need_a_folder(cli, folder):
    log = folder("log.jsonl", TWO_LOOPS)
    status, _, err = cli("discover", log, "--output", "out.json")
    assert (status, "must be a folder" in err) == (2, True)
    assert cli("discover", log, "--output", "loops")[0] == 0
    assert sorted(os.listdir("loops")) == ["acme.one.pulse.json", "acme.two.pulse.json"]
    assert json.loads(cli("discover", log, "--loop-id", "acme.two")[1])["loop_id"] == "acme.two"


def test_a_source_is_never_overwritten(cli, folder, tmp_path):
    log = folder("log.json", text := jsonl(*runs("a b")))
    assert cli("discover", log, "--output", log)[0] == 2
    assert (tmp_path / log).read_text() == text


def test_a_bad_line_is_reported_and_the_rest_is_used(cli, folder):
    log = folder("log.jsonl", jsonl(*runs("a b")) + '{"phase_id": "c", "seq": "x"}\n')
    status, out, err = cli("discover", log)
    assert (status, "log.jsonl:3" in err, len(json.loads(out)["phases"])) == (2, True, 2)


def test_the_order_of_a_log_changes_nothing():
    events = runs("a b c d", "a c b d", "a e", at=0)
    assert pulse_rules.discover(events) == pulse_rules.discover(events[::-1])


@pytest.mark.slow
def test_traces_in_a_database(folder):
    pulse_rules.load(folder("log.jsonl", TWO_LOOPS), db="facts.duckdb")
    assert pulse_rules.discover(db="facts.duckdb") == pulse_rules.discover("log.jsonl")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"noise": 5}, "less than 1"),
        ({"loop_id": "My Loop"}, "try discovered.my_loop"),
        ({"loop_id": "acme.three"}, "acme.one, acme.two"),
    ],
)
def test_a_wrong_option_is_explained(options, cause, folder):
    with pytest.raises(UsageError, match=cause):
        pulse_rules.discover(folder("log.jsonl", TWO_LOOPS), **options)
