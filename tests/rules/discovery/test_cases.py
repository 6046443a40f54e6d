"""Each log gives exactly these phases, conforms to them, and passes T01 and T13."""

import pytest

import pulse_rules

from ..trace.case import event, trace

TOKEN = "TopologyContext"


def runs(*each, **fields):
    """A run is what `trace` takes, or a list of that."""
    steps = ([run] if isinstance(run, str) else run for run in each)
    return [e for n, run in enumerate(steps) for e in trace(*run, name=f"t{n}", **fields)]


def timed(spec):
    """`a@1+2` begins at the first second and lasts two."""
    spans = (each.replace("+", "@").split("@") for each in spec.split())
    return [event(name, float(at), duration_ms=float(s) * 1000) for name, at, s in spans]


def outline(manifest):
    """Each phase as `id > successors`, with what else it says."""
    phases = {}
    for each in map(dict, manifest["phases"]):
        label = " ".join([each.pop("id"), ">", *sorted(each.pop("successors"))])
        del each["kind"], each["custom_kind"]
        phases[label] = each | each.pop("refinements", {})
        phases[label].pop("refinements", None)
    return phases


PARALLEL = {"parallel": True}
FORK = {"a > b c": {}, "b > d": PARALLEL, "c > d": PARALLEL, "d >": {}}
CHAIN = {"a > b": {}, "b > c": {}, "c > d": {}, "d >": {}}

CASES = {
    "a chain": (runs("a b c d"), CHAIN),
    "a choice": (runs("a b d", "a c d"), FORK | {"b > d": {}, "c > d": {}}),
    "a phase that may be left out": (runs("a b c", "a c"), {"a > b c": {}, "b > c": {}, "c >": {}}),
    "a fork, from both orders": (runs("a b c d", "a c b d"), FORK),
    "a fork, from one overlap": (runs(timed("a@0+1 b@1+3 c@1.5+3 d@5+1")), FORK),
    "times that only touch": (runs(timed("a@0+1 b@1+3 c@4+1 d@5+1")), CHAIN),
    "times that mark each phase's end": (runs(timed("a@5+5 b@7+2 c@8+1 d@9.5+1.5")), CHAIN),
    "a long branch": (
        runs("a b e c d", "a b c e d", "a c b e d"),
        {"a > b c": {}, "b > e": PARALLEL, "e > d": {}, "c > d": PARALLEL, "d >": {}},
    ),
    "a cycle is no fork": (
        runs("a b c b c d", "a b c d"),
        {"a > b": {}, "b > c": {}, "c > b d": {}, "d >": {}},
    ),
    "runs one after another": (runs("a b c a b c"), {"a > b": {}, "b > c": {}, "c > a": {}}),
    "a second start and an early end": (
        runs("a b c", "a b c", "b c", "a b"),
        {"a > b": {}, "b > c": {"initial": True, "final": True}, "c >": {}},
    ),
    "a run that the log ends in is no early end": (
        [*trace("a b c d", at=0), *trace("a b", name="u", at=100)],
        CHAIN,
    ),
    "a retry": (
        runs("a b! b! b", "a b"),
        {"a > b": {}, "b >": {"on_failure": "retry", "max_retries": 2}},
    ),
    "a retry that is given up early has no limit": (
        runs("a b! b! b", "a b!"),
        {"a > b": {}, "b >": {"on_failure": "retry"}},
    ),
    "a skip": (runs("a b! c d", "a b c d"), CHAIN | {"b > c": {"on_failure": "skip"}}),
    "a failure that ends its run": (runs("a b!", "a b c d"), CHAIN),
    "a map step": (
        runs(timed("a@0+1 b@1+3 b@1.5+3 c@5+1")),
        {"a > b": {}, "b > c": {"repeats": True}, "c >": {}},
    ),
    "names that are no ids": (
        runs([event("Prüfen & Co"), event("prufen_co"), event("審査")]),
        {
            "prufen_co_2 > prufen_co": {"logged_as": ["Prüfen & Co"]},
            "prufen_co > phase": {},
            "phase >": {"logged_as": ["審査"]},
        },
    ),
    "a single phase": (runs("a"), {"a > end": {"final": True}, "end >": {}}),
    "tokens and calls": (
        runs([event("a", emits=TOKEN, calls="memory.get http.get"), event("b", takes=TOKEN)]),
        {
            "a > b": {
                "outputs": {"tokens": [TOKEN]},
                "effects": {"calls": ["memory.get"], "external": ["http.get"]},
            },
            "b >": {"inputs": {"tokens": [TOKEN]}},
        },
    ),
    "a token in some runs": (
        runs([event("a", emits=TOKEN), event("b", takes=TOKEN)], "a b"),
        {
            "a > b": {"effects": {"calls": [], "may_emit": [TOKEN]}},
            "b >": {"optional_inputs": [TOKEN]},
        },
    ),
}


@pytest.mark.sampled(one_in=8)
@pytest.mark.parametrize("name", CASES)
def test_case(name, engine):
    events, expected = CASES[name]
    [manifest] = pulse_rules.discover(events, engine=engine).manifests
    assert outline(manifest) == expected
    report = pulse_rules.audit(events, manifest)
    assert report.traces.conforming == report.traces.total
    tests = pulse_rules.check(manifest).subjects[0].tests
    assert (tests["T01"], tests["T13"]) == ("pass", "pass")


@pytest.mark.slow
def test_a_fork_allows_only_the_sets_of_branches_that_were_seen():
    [manifest] = pulse_rules.discover(runs("a b c e", "a c b e", "a d e")).manifests
    report = pulse_rules.audit(runs("a c b e", "a d e", "a b e", "a b d e"), manifest)
    assert {each.witness["trace_id"] for each in report.findings} == {"t2", "t3"}


def test_a_token_that_another_loop_takes_is_a_connection():
    events = trace("a", event("b", emits="OutcomeSignal#1"), loop="acme.one", at=0)
    events += trace(event("x", takes="OutcomeSignal#1"), "y", name="u", loop="acme.two", at=5)
    sender, receiver = manifests = pulse_rules.discover(events).manifests
    [connection] = sender["connections"]
    assert (connection["emit_phase"], connection["to_loop"]) == ("b", "acme.two")
    assert receiver["phases"][0]["inputs"]["from"] == "signal:OutcomeSignal"
    assert pulse_rules.check(manifests).ok
    assert pulse_rules.audit(events, manifests).counts == {}


def test_noise_leaves_a_rare_step_out_and_keeps_a_rare_branch():
    events = runs(*["a b c d"] * 90, *["a e d"] * 8, *["a b d"] * 2)
    found = pulse_rules.discover(events, noise=0.05)
    assert [(str(step), step.traces) for step in found.left_out] == [("b → d", 2)]
    assert (found.traces, found.traces_left_out) == (100, 2)
    assert pulse_rules.audit(events, found.manifests).counts == {"illegal-step": 2}


@pytest.mark.slow
def test_why_explains_an_edge_down_to_its_events():
    events = runs("a b c d", "a c b d")
    explanation = pulse_rules.why('observed_edge(_, "b", "d")', events)
    places = {premise.location for step in explanation.steps for premise in step.premises}
    assert explanation.holds
    assert any(place and place.path == "<events>" for place in places)
    assert not pulse_rules.why('observed_edge(_, "b", "c")', events).holds


@pytest.mark.parametrize(
    ("events", "options", "doubt"),
    [
        ([event(name, request_id=1) for name in "ab"], {}, "--field trace_id=request_id"),
        (runs("a b"), {"fields": {"status": "outcme"}}, "no event has `outcme`"),
        (CASES["times that mark each phase's end"][0], {}, "--field end_time"),
    ],
)
def test_a_log_that_may_be_misread_is_doubted(events, options, doubt):
    def doubts(*given, **more):
        return [a for a in pulse_rules.discover(*given, **more).assumptions if doubt in a.message]

    assert len(doubts(events, **options)) == 1
    assert doubts(CASES["a fork, from one overlap"][0]) == []
