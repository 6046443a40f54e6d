import pytest

from ..builders import ROOT
from .support import contents, document

pytestmark = pytest.mark.slow

FIELDS = {"phase_id": "step.name"}


def steps(names, run):
    return [{"step": {"name": name}, "run_id": run} for name in names]


def test_events_give_a_manifest_that_audits_more_of_them(server):
    before = contents(server.db)
    found = server.call("discover", events=steps("abc", 1), fields=FIELDS, loop_id="acme.main")
    assert (found["traces"], found["other_names"]["trace_id"]) == (1, ["run_id"])
    assert contents(server.db) == before
    server.register(*found["manifests"])
    events = steps("abc", 1) + steps("ac", 2)
    reply = server.call(
        "audit_trace", events=events, fields=FIELDS, loop_id="acme.main", trace_id="t"
    )
    assert (reply["counts"], reply["traces"]["total"]) == ({"illegal-step": 1}, 2)


def test_a_graph_gives_a_manifest(server):
    found = server.call("discover", graph=document("examples/agent/support.json"))
    assert len(found["manifests"][0]["phases"]) == 6
    assert found["assumptions"]


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("discover", {}, "either `events` or a `graph`"),
        ("discover", {"events": [str(ROOT / "examples/clean.jsonl")]}, "invalid call"),
        ("discover", {"events": steps("ab", 1)}, "`step.name`"),
        ("audit_trace", {"fields": FIELDS}, "none were given"),
    ],
)
def test_a_bad_call_names_its_cause(server, tool, arguments, cause):
    assert cause in server.refused(tool, **arguments)["error"]
