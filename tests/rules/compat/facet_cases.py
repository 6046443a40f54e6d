"""Either side of each clause of `phases`, `inputs`, `effects`, `invariants` and `session`."""

from ...builders import AFFINE, loop, phase
from ..loop.case import finds
from .case import case, chain

DEGRADED = {"effects": "skipped", "linearity": "skipped"}
B, REFINED = "/phases/1", "/phases/1/refinements"
PLAIN = loop("a:retrieve", "b", "c")
CHOICE = loop("a:retrieve > b x", "b > c", "x > c", "c > a")


def refined(**refinements):
    return chain(refinements=refinements)


def claiming(**invariants):
    return chain({"invariants": invariants})


CASES = {
    "a loop replaces itself": case(chain(), chain(), bump="none", changes=[]),
    "a new version number alone": case(chain(), chain({"version": "1.0.1"}), bump="none"),
    "a new description is a patch": case(chain(), chain(description="Acts."), bump="patch"),
    "a list in another order is a patch": case(
        chain(calls="auth.x auth.y"), chain(calls="auth.y auth.x auth.y"), bump="patch"
    ),
    # phases
    "a phase is added between two others": case(
        chain(),
        loop("a:retrieve > b", "b > x", "x > c", "c > a"),
        changes=[
            ("phases", "x", "kind", None, "act"),
            ("session", None, "session_type", "a · b · c", "a · b · x · c"),
        ],
    ),
    "an added phase may require a substrate, and its effect is a warning": case(
        chain(),
        loop(
            "a:retrieve > b",
            "b > x c",
            phase("x > x c", slots="memory", mutates="memory.store_node", kappa="> 3"),
            "c > a",
        ),
        finds("effect-in-added-phase", "/phases/2/effects/mutates/0"),
    ),
    "a phase is removed": case(
        CHOICE,
        chain(),
        finds("phase-removed", "/phases", "a x c", phase="x", field="kind", old="act", new=None),
        finds("phase-cut-off", "/phases", "a x c", phase="x", old=["a"], new=[]),
    ),
    "an entry is removed": case(
        loop(
            phase("x:retrieve > b", source="external"),
            "a:retrieve > b",
            "b > c",
            "c > a",
            closure="c a",
        ),
        chain(),
        finds("phase-removed", "/phases"),
        finds("phase-cut-off", "/phases", "x b c", old=["a", "x"], new=["a"]),
        changes=[
            ("phases", "x", "kind", "retrieve", None),
            ("session", None, "session_type", "(x | a) · b · c", "a · b · c"),
        ],
    ),
    "a phase that never ran is removed": case(
        loop("a:retrieve > b", "b > c", "x > c", "c > a"),
        chain(),
        finds("phase-removed", "/phases", phase="x"),
    ),
    "a phase that never ended is removed": case(
        loop("a:retrieve > b", "b > c x", "x > x", "c > a"),
        chain(),
        finds("phase-removed", "/phases", "a b x"),
        finds("phase-cut-off", "/phases", "a b x"),
    ),
    "a kind changes": case(
        chain(),
        loop("a:retrieve > b", "b:learn > c", "c > a"),
        finds("phase-kind-changed", f"{B}/kind", "a b c", phase="b", old="act", new="learn"),
    ),
    "a custom kind changes": case(
        chain(kind="custom", custom_kind="vote"),
        chain(kind="custom", custom_kind="audit"),
        finds("phase-kind-changed", f"{B}/custom_kind", field="custom_kind", new="audit"),
    ),
    # inputs
    "an input requires less": case(
        chain(takes=AFFINE, slots="memory policy"),
        chain(slots="memory"),
        changes=[
            ("inputs", "b", "inputs.substrates", ["memory", "policy"], ["memory"]),
            ("inputs", "b", "inputs.tokens", [AFFINE], []),
        ],
    ),
    "an input accepts another source": case(
        chain(source="external|tape|phase:a"), chain(source="loop:acme.x | external|tape")
    ),
    "an input requires a token": case(
        chain(),
        chain(takes=AFFINE),
        finds("input-added", f"{B}/inputs/tokens/0", "a b c", phase="b", old=[], new=[AFFINE]),
        brings="token-not-provided",
    ),
    "an input requires a substrate": case(
        chain(slots="audit"),
        chain(slots="audit memory"),
        finds("input-added", f"{B}/inputs/substrates/1", field="inputs.substrates", input="memory"),
    ),
    **{
        f"an input loses the source {source}": case(
            chain(source=f"{source}|substrate:time"),
            chain(source="substrate:time"),
            finds("source-removed", f"{B}/inputs/from", "a b c", source=source),
        )
        for source in ("external", "signal:X", "substrate:memory", "loop:acme.x", "tape")
    },
    "an input loses all its sources": case(
        chain(source="external"), chain(), finds("source-removed", B, old=["external"], new=[])
    ),
    # effects
    "effects are dropped": case(
        chain(calls="auth.x", mutates="memory.y", may_emit=AFFINE, external="a://b"), chain()
    ),
    **{
        f"a phase gains {field}": case(
            chain(),
            chain(**{field: effect}),
            finds("effect-added", f"{B}/effects/{field}/0", "a b c", old=[], new=[effect]),
        )
        for field, effect in {
            "calls": "auth.x",
            "mutates": "memory.y",
            "may_emit": AFFINE,
            "external": "mcp://x",
        }.items()
    },
    "some effects are kept": case(chain(calls="auth.x auth.y"), chain(calls="auth.x")),
    "a mutation covers a call": case(chain(mutates="memory.y"), chain(calls="memory.y")),
    "a call covers no mutation": case(
        chain(calls="memory.y"),
        chain(calls="memory.y", mutates="memory.y"),
        finds("effect-added", f"{B}/effects/mutates/0", effect="memory.y"),
    ),
    "another phase's effect covers nothing": case(
        loop(phase("a:retrieve > b", calls="auth.x"), "b > c", "c > a"),
        chain(calls="auth.x"),
        finds("effect-added", f"{B}/effects/calls/0"),
    ),
    "a possible emission that is also certain": case(chain(), chain(emits=AFFINE, may_emit=AFFINE)),
    "a glob covers a resource and a narrower glob": case(
        chain(external="mcp://* db?"), chain(external="mcp://x mcp://y/* db1 db?")
    ),
    "a resource covers no glob, nor a ? a *": case(
        chain(external="mcp://x db?"),
        chain(external="mcp://* db*"),
        finds("effect-added", f"{B}/effects/external/0"),
        finds("effect-added", f"{B}/effects/external/1"),
    ),
    "refinements are tightened": case(
        refined(latency_ms_max=200, idempotent=False),
        refined(latency_ms_max=199.5, idempotent=True, deterministic=True),
    ),
    "a latency is respelt": case(
        refined(latency_ms_max=200), refined(latency_ms_max=200.0), bump="patch"
    ),
    "a latency is added, and a branch_predicate has no order": case(
        refined(branch_predicate="x"),
        refined(latency_ms_max=1, branch_predicate="y"),
        brings="unknown-branch-field",
    ),
    "a latency is raised": case(
        refined(latency_ms_max=200),
        refined(latency_ms_max=201),
        finds("refinement-loosened", f"{REFINED}/latency_ms_max", "a b c", old=200, new=201),
    ),
    "a latency is removed": case(
        refined(latency_ms_max=200), chain(), finds("refinement-loosened", B, old=200, new=None)
    ),
    "promises are withdrawn": case(
        refined(deterministic=True, idempotent=True),
        refined(deterministic=False),
        finds("refinement-loosened", REFINED, field="refinements.idempotent", new=None),
        finds("refinement-loosened", f"{REFINED}/deterministic", old=True, new=False),
    ),
    "requires_kappa is widened": case(chain(kappa="> 1"), chain(kappa="> 0")),
    "requires_kappa is respelt": case(chain(kappa="> 0"), chain(kappa="κ ≥ 1")),
    "requires_kappa is removed": case(chain(kappa="large"), chain()),
    "requires_kappa always holds": case(chain(kappa="large"), chain(kappa=">= 0")),
    "requires_kappa is narrowed": case(
        chain(kappa="> 0"),
        chain(kappa="> 1"),
        finds("kappa-narrowed", f"{REFINED}/requires_kappa", "a b c", example="kappa = 1"),
    ),
    "requires_kappa is added": case(
        chain(),
        chain(kappa="> 0"),
        finds("kappa-narrowed", f"{REFINED}/requires_kappa", old=None, example="kappa = 0"),
        brings="kappa-not-covered",
    ),
    "an unknown requires_kappa stays": case(chain(kappa="large"), chain(kappa="large", latency=1)),
    "an unknown requires_kappa changes": case(
        chain(kappa="large"),
        chain(kappa="> 0"),
        finds("incomparable-change", f"{REFINED}/requires_kappa", facet="effects"),
        effects="pending",
        brings="kappa-not-covered",
    ),
    "a typed loop is degraded": case(
        chain(latency=5), PLAIN, finds("types-dropped", "/loop_id", old=False, new=True)
    ),
    # invariants
    "an invariant is added": case(
        claiming(phase_atomicity=True, outcome_grounding=False),
        claiming(phase_atomicity=True, append_only_audit=True),
    ),
    "an invariant is denied": case(
        claiming(phase_atomicity=True),
        claiming(phase_atomicity=False),
        finds("invariant-dropped", "/invariants/phase_atomicity", old=True, new=False),
    ),
    "an invariant is dropped": case(
        claiming(phase_atomicity=True),
        claiming(),
        finds("invariant-dropped", "/invariants", invariant="phase_atomicity", new=None),
    ),
    # session
    "a choice is taken away": case(loop("a:retrieve > b c", "b > c", "c > a"), chain()),
    "an early end is taken away": case(
        loop("a:retrieve > b", "b > c a", "c >", closure="b a"),
        loop("a:retrieve > b", "b > c", "c >", closure="b a"),
    ),
    "phases are added at both ends": case(
        loop("a:custom > b", "b >", closure="b a"),
        loop("x:custom > a", "a:custom > b", "b > y", "y >", closure="y x"),
    ),
    "a run of added phases alone": case(
        chain(), loop("a:retrieve > b", "x:retrieve >", "b > c", "c > a")
    ),
    "a new step that leads to no end": case(
        loop("a:retrieve > b s", "s > s", "b > c", "c > a"),
        loop("a:retrieve > b s", "s > s", "b > c s", "c > a"),
    ),
    "a choice becomes a fork": case(
        CHOICE,
        loop("a:retrieve > b x", *(phase(f"{p} > c", parallel=True) for p in "bx"), "c > a"),
        finds("fork-changed", "/phases/0/id", old="a choice", new="a fork"),
        changes=[("session", p, "parallel", None, True) for p in "bx"],
    ),
    "an old phase can be skipped": case(
        chain(),
        loop("a:retrieve > b c", "b > c", "c > a"),
        finds("step-added", "/phases/0/successors/1", "a c", phase="a", old=["b"], new=["b", "c"]),
    ),
    "an added phase skips an old one": case(
        loop("a:retrieve > b", "b > c", "c > d", "d > a"),
        loop("a:retrieve > b x", "x > c", "b > c", "c > d", "d > a"),
        finds("step-added", "/phases/1/successors/0", "a x c d", phase="a", next="c"),
    ),
    "an old phase can repeat": case(
        chain(),
        loop("a:retrieve > b", "b > b c", "c > a"),
        finds("step-added", f"{B}/successors/0", "a b b c"),
    ),
    "a run starts in the middle": case(
        chain(),
        loop("a:retrieve > b", "x:retrieve > b", "b > c", "c > a"),
        finds("start-added", f"{B}/successors/0", "x b c", phase="b", old=["a"], new=["a", "x"]),
    ),
    "a run ends early": case(
        chain(),
        loop("a:retrieve > b", "b > c x", "x >", "c > a"),
        finds("end-added", "/phases/2/id", "a b x", phase="b", old=["c"], new=["c", "x"]),
    ),
    "a phase can no longer run": case(
        CHOICE,
        loop("a:retrieve > b", "b > c", "x > c", "c > a"),
        finds("phase-cut-off", "/phases/2/kind", "a x c", phase="x"),
        brings="unreachable-phase",
    ),
    "no run is left": case(
        loop("a:retrieve > b", "b > c", "c >", closure="c a"),
        loop("a:retrieve > b", "b > c", "c > c", closure="b a"),
        finds("no-run-left", "/loop_id", "a b c", old=["c"], new=[]),
        brings="stuck-cycle",
    ),
    "there never was a run": case(
        loop("a:retrieve > b", "b > b"),
        loop("a:retrieve > b", "b > x", "x > x"),
        brings="stuck-cycle",
    ),
    # degraded loops
    "an upgrade is no break": case(
        PLAIN,
        loop(
            phase("a:retrieve > c", calls="auth.x"),
            "b > a",
            phase("c > b", optional_inputs=AFFINE),
            closure="b a",
        ),
        **DEGRADED,
        session="skipped",
    ),
    "an upgrade that changes nothing else is minor": case(
        PLAIN, chain(), **DEGRADED, session="skipped"
    ),
    "an upgrade still keeps its sources": case(
        loop("a:retrieve", phase("b", source="external"), "c"),
        chain(),
        finds("source-removed", B),
        **DEGRADED,
        session="skipped",
    ),
    "two degraded loops are compared by their inferred graphs": case(
        loop("a:retrieve", "b", "c", "d"),
        loop("a:retrieve", "c", "b", "d"),
        finds("step-added", "/phases/0/id", "a c b d"),
        **DEGRADED,
    ),
}
