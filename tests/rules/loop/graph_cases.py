"""The phase graph, T14, T15 and T19."""

from ...builders import AFFINE, LINEAR, loop, nests, phase, send
from .case import case, finds

KAPPA = "/phases/{}/refinements/requires_kappa"
OPAQUE = {"tokens": {"acme.v1.Note": {}}}


def routed(first, second):
    branches = phase("b >", **first), phase("c >", **second)
    return loop("a:retrieve > r", "r:route > b c", *branches)


def branching(name, token=LINEAR):
    route = phase("r:route > b", source=f"signal:{token}", takes=token, branch=name)
    return loop("a:retrieve > r", route, "b >")


CASES = {
    "inferred in list order": case(loop("a:retrieve", "r:route", "b"), runs="a · r · b"),
    "an inferred route goes only to its targets": case(
        loop("a:retrieve", phase("r:route", out="phase:c"), "b", "c"), runs="a · r · c"
    ),
    "inferred from inputs and outputs": case(
        loop(phase("a:retrieve", out="phase:c"), "b", "c", "d", phase("e", source="phase:c")),
        runs="a · b? · c · d? · e",
    ),
    "inferred entries and exits": case(
        loop(phase("a:retrieve", out="external"), phase("b", source="external")),
        runs="a | a? · b",
    ),
    "outputs.to stands in for missing successors": case(
        loop(phase("a:retrieve > b", out="phase:c"), phase("b", out="phase:c"), "c"),
        runs="a · b · c",
    ),
    "a first phase with no predecessor is an entry": case(
        loop("p > b", "a:custom > b", "b > a", closure="b a"), runs="(p | a) · b"
    ),
    "every retrieve is an entry": case(
        loop("a:custom > q", "q:retrieve > b", "b >"), runs="a? · q · b"
    ),
    "a phase started from outside is an entry": case(
        loop("a:retrieve > b", phase("x > b", source="external"), "b >"), runs="(a | x) · b"
    ),
    "a phase that is sent a token is an entry": case(
        loop(
            phase("a:retrieve > b", emits=AFFINE),
            phase("x > b", takes=AFFINE),
            "b >",
            connections=[send("a", AFFINE, "acme.main", to_phase="x")],
        ),
        T14="pass",
    ),
    "a consolidate phase is final, and restarts": case(
        loop("a:retrieve > z", "z:consolidate > a b", "b >"), runs="a · z · b?"
    ),
    "a consolidate phase is final with no restart": case(
        loop("a:retrieve > z", "z:consolidate > b", "b >"), runs="a · z · b?"
    ),
    "the parts of a graph": case(
        loop(
            "a:retrieve > b c",
            phase("b > z", parallel=True),
            phase("c > z", parallel=True),
            "z > a",
        ),
        runs="a · (b ∥ c) · z",
        graph={"entries": ("a",), "finals": ("z",), "forks": ("a",), "restarts": (("z", "a"),)},
    ),
    "unreachable phases": case(
        loop("a:retrieve > b", "b > a", "x > y", "y > b", closure="b a"),
        finds("unreachable-phase", "/phases/2/id", phase="x"),
        finds("unreachable-phase", "/phases/3/id", phase="y"),
        T15="pass",
    ),
    "closure never reached": case(
        loop("a:retrieve", phase("r:route", out="phase:c"), "b", "c", closure="b a"),
        finds("closure-never-reached", "/closure/from_phase"),
    ),
    "stuck cycle": case(
        loop("a:retrieve > p z", "p > r", "q > r", "r > s", "s > q r", "z > a"),
        finds("stuck-cycle", "/phases/3/id", run="a p r", cycle=["q", "r", "s"]),
        runs="a · z",
    ),
    "no run at all": case(
        loop("a:retrieve > b", "b > b"), finds("stuck-cycle", "/phases/1/id", run="a b"), runs=None
    ),
    "a cycle with a way out": case(
        loop("a:retrieve > b", "b > c", "c > b z", "z > z a"), T15="pass"
    ),
    "a route back to retrieve is progress": case(
        loop("a:retrieve > b", "b > r", "r:route > a", closure="b a"),
        finds("no-run-ends", "/phases/0/id"),
        T15="pass",
        runs=None,
    ),
    "predicates that cannot hold": case(
        loop(
            "a:retrieve > b",
            phase("b >", may_emit=AFFINE, kappa="< 0"),
            connections=[send("b", AFFINE, when="merged_nodes > 1 && merged_nodes < 1")],
            nesting=nests("acme.inner", trigger="phase:a when κ > 0 and κ < 1"),
            cadence={"type": "event", "params": {"trigger": "t", "filter": "n in []"}},
        ),
        finds("unsatisfiable-predicate", KAPPA.format(1), predicate="< 0"),
        finds("unsatisfiable-predicate", "/connections/0/emit_condition"),
        finds("unsatisfiable-predicate", "/nesting/inner_loops/0/trigger"),
        finds("unsatisfiable-predicate", "/cadence/params/filter"),
    ),
    "a predicate outside the grammar": case(
        routed({"kappa": "is large"}, {"kappa": "> 5"}),
        finds("unknown-predicate", KAPPA.format(2)),
        T19="pending",
    ),
    "requirements that contradict along the path": case(
        loop(
            phase("a:retrieve > b", kappa="> 1"),
            "b > c",
            phase("c > d", kappa="<= 1"),
            phase("d >", kappa="> 0"),
        ),
        finds("contradictory-kappa", KAPPA.format(2), run="a b c", earlier=["> 1"], kappa="2"),
    ),
    "requirements that agree on one path leave the other values of κ stuck": case(
        loop("a:retrieve > b c", phase("b > d", kappa="> 0"), "c > d", phase("d >", kappa="== 0")),
        finds("kappa-not-covered", "/phases/1/id", kappa="1"),
        finds("kappa-not-covered", "/phases/2/id", kappa="1"),
    ),
    "a route with a gap": case(
        routed({"kappa": "== 0"}, {"kappa": "> 2"}),
        finds("kappa-not-covered", "/phases/1/id", kappa="1", predicates=["== 0", "> 2"]),
    ),
    "a route that covers every whole number": case(
        routed({"kappa": "< 1"}, {"kappa": "> 0.5"}), T19="pass"
    ),
    "a route with a default": case(routed({"kappa": "== 3"}, {}), T19="pass"),
    "latencies": case(
        loop(
            phase("a:retrieve > b", latency=0),
            phase("b > c", latency=501, timeout_ms=500),
            phase("c >", latency=500, timeout_ms=500),
        ),
        finds("latency-not-positive", "/phases/0/refinements/latency_ms_max", latency_ms=0),
        finds("latency-exceeds-timeout", "/phases/1/refinements/latency_ms_max", timeout_ms=500),
    ),
    "idempotence": case(
        loop(
            phase("a:retrieve > b", idempotent=False, refinements={"idempotent": True}),
            phase("b > c", idempotent=True, refinements={"idempotent": True}),
            phase("c >", refinements={"idempotent": True}),
        ),
        finds("contradictory-idempotence", "/phases/0/refinements/idempotent"),
    ),
    "branching on no field": case(
        branching("topology.colour"),
        finds("unknown-branch-field", "/phases/1/refinements/branch_predicate"),
    ),
    "branching on a token with no schema": case(
        branching("note.colour", "acme.v1.Note"), OPAQUE, T19="pending"
    ),
    "branching on prose": case(
        branching("whatever seems best"),
        finds("unknown-predicate", "/phases/1/refinements/branch_predicate"),
        T19="pending",
    ),
    "branching inside an open field": case(branching("stats.merged", AFFINE), T19="pass"),
    "branching on a nested field": case(
        branching("budget.max_rounds", "DeliberationRequest"), T19="pass"
    ),
}
for name in ("routing", "topology.routing", "topology.kappa", "κ > 0 && routing == 'fast'"):
    CASES[f"branching on {name}"] = case(branching(name), T19="pass")
