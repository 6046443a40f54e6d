"""A seeded log of sound traces, into which faults are planted, one to a trace.

The sound traces retry, abort, fork, deliberate, get tokens redelivered, and hand tokens to a loop
that is not in the log. None of that may raise an error.
"""

import random

from ...builders import loop, nests, phase, send
from .case import START

WORKER, SINK, PANEL = "acme.worker", "acme.sink", "acme.panel"
CONTEXT, OUTCOME, NOTE = "TopologyContext", "OutcomeSignal", "ConsolidationEvent"
RETRY = {"on_failure": "retry", "max_retries": 2}
CLAIMS = ("kappa_routing", "quorum_before_commit", "trace_id_propagation")

MANIFESTS = [
    loop(
        phase(
            "fetch:retrieve > decide",
            emits=CONTEXT,
            calls="memory.retrieve_context",
            idempotent=True,
        ),
        phase("decide:route > weigh split", takes=CONTEXT, may_emit="DeliberationRequest"),
        phase("weigh:learn > split", calls="", kappa="> 0"),
        phase("split:learn > left right", calls="", **RETRY),
        phase("left:learn > left2", parallel=True, on_failure="skip"),
        phase("left2:learn > apply", external="mcp://tools/*", timeout_ms=500),
        phase("right:learn > apply", parallel=True, **RETRY),
        phase(
            "apply > tidy", emits=OUTCOME, may_emit="SurpriseSignal", mutates="memory.store_edge"
        ),
        phase("tidy:consolidate > fetch", may_emit=NOTE),
        name=WORKER,
        invariants=dict.fromkeys(CLAIMS, True),
        nesting=nests(PANEL, trigger="phase:decide when kappa > 0"),
        connections=[
            send("apply", OUTCOME, SINK, to_phase="observe"),
            send("apply", "SurpriseSignal", "acme.unseen", name="away"),
        ],
    ),
    loop("hear:retrieve > vote", "vote > hear", name=PANEL),
    loop(phase("observe:retrieve > store", idempotent=True), "store > observe", name=SINK),
]


class Run:
    """One run of the worker, and what it sets off. Its events are by name, to be tampered with."""

    def __init__(self, rng, trace_id, clock, *, has_ids, deliberates):
        self.rng, self.trace_id, self.clock, self.has_ids = rng, trace_id, clock, has_ids
        self.events, self.named = [], {}
        self._retrieve(kappa=rng.randint(1, 3) if deliberates else 0)
        if deliberates:
            self._deliberate()
        self._attempts("split")
        self._fork()
        surprise = [self.token("SurpriseSignal")] * (rng.random() < 0.3)
        outcome = {"token": OUTCOME, "id": f"outcome-{clock}"}
        self.add("apply", emitted=[outcome, *surprise], calls=["memory.store_edge"])
        self.add("tidy", emitted=[self.token(NOTE)] * rng.randint(0, 1))
        for delivery in range(rng.choice([1, 1, 2])):
            where = {"loop_id": SINK, "trace_id": f"{trace_id}/sink-{clock}-{delivery}"}
            self.add("observe", consumed=[outcome], **where)
            self.add("store", **where)

    def token(self, name, **data):
        token_id = {"id": f"{name}-{self.trace_id}-{self.start}"} if self.has_ids else {}
        return {"token": name, **token_id, **({"data": data} if data else {})}

    def add(self, phase_id, **fields):
        self.clock += 1
        event = {"trace_id": self.trace_id, "loop_id": WORKER, "phase_id": phase_id}
        event |= {"time": self.clock, "workspace_id": "w1", **fields}
        self.events.append(event)
        if "status" not in fields:
            self.named.setdefault(phase_id, event)

    def remove(self, *phases):
        self.events = [each for each in self.events if each["phase_id"] not in phases]

    def abort(self):
        """Soundly: a branch spends its retries."""
        self.remove("left2", "right", "apply", "tidy", "observe", "store")
        for _ in range(3):
            self.add("right", status="error")

    def _retrieve(self, kappa):
        self.start = self.clock
        if self.rng.random() < 0.3:
            self.add("fetch", status="running")
        signature = {
            "signature": f"query-{self.start % 7}",
            "output_hash": f"hash-{self.start % 7}",
        }
        context = self.token(CONTEXT, max_kappa=kappa, trace_id=self.trace_id)
        self.add("fetch", emitted=[context], calls=["memory.retrieve_context"], **signature)
        self.add(
            "decide", consumed=[self.token(CONTEXT)], emitted=[], event_id=f"decide-{self.start}"
        )

    def _deliberate(self):
        request = {"token": "DeliberationRequest", "id": f"ask-{self.start}"}
        result = {"token": "DeliberationResult", "id": f"answer-{self.start}"}
        self.named["decide"]["emitted"].append(request)
        self.add("hear", loop_id=PANEL, consumed=[request])
        self.add(
            "vote", loop_id=PANEL, emitted=[result | {"data": {"verdict": "go", "confidence": 0.8}}]
        )
        self.add("weigh", consumed=[result])

    def _attempts(self, phase_id):
        for _ in range(self.rng.choice([0, 0, 1, 2])):
            self.add(phase_id, status=self.rng.choice(["error", "rolled_back"]))
        self.add(phase_id)

    def _fork(self):
        left = [("left", {"status": "error"} if self.rng.random() < 0.2 else {})]
        left.append(("left2", {"calls": ["mcp://tools/search"]}))
        right = [("right", {"status": "error"})] * self.rng.randint(0, 2) + [("right", {})]
        while branches := [branch for branch in (left, right) if branch]:
            phase_id, fields = self.rng.choice(branches).pop(0)
            self.add(phase_id, **fields)


def _delay(run, after, seconds):
    for event in run.events[run.events.index(run.named[after]) + 1 :]:
        event["time"] += seconds


def _one_retry_too_many(run):
    run.remove("split")
    moment = run.named.get("weigh", run.named["decide"])["time"]
    for attempt in range(4):
        run.add(
            "split", time=moment + (attempt + 1) / 8, **({"status": "error"} if attempt < 3 else {})
        )


def _ignore_kappa(run):
    run.remove("hear", "vote", "weigh")
    run.named["decide"]["emitted"].clear()


def _cut_start(run):
    run.remove("fetch")
    run.named["decide"]["consumed"].clear()


def _give_up_with_a_token(run):
    run.remove("tidy")
    run.named["apply"]["status"] = "error"
    del run.named["apply"]["emitted"][1:]


def _misdeliver(run):
    where = {"loop_id": PANEL, "trace_id": f"{run.trace_id}/panel"}
    run.remove("observe", "store")
    run.add("hear", consumed=run.named["observe"]["consumed"], **where)
    run.add("vote", **where)


def _repeat_id(run):
    note = {"token": NOTE, "id": f"note-{run.start}"}
    run.named["tidy"]["emitted"] = [
        note | {"data": {"convergence_status": status}} for status in ("stable", "partial")
    ]


def _two_outputs(run):
    run.named["fetch"] |= {"signature": f"once-{run.start}"}
    where = {"trace_id": f"{run.trace_id}/again", "signature": f"once-{run.start}"}
    run.add("fetch", output_hash="other", **where)
    run.add("decide", trace_id=where["trace_id"], status="error")


def _cross_with_a_token(run):
    for event in run.events:
        event["workspace_id"] = "w2" if event["loop_id"] == SINK else "w1"
    kept = run.named["observe"]["trace_id"]
    run.events = [e for e in run.events if e["loop_id"] != SINK or e["trace_id"] == kept]


def _omit_output(run):
    run.remove("observe", "store")
    run.named["apply"]["emitted"].pop(0)


def _sets(name, **fields):
    return lambda run: run.named[name].update(fields)


def _payload(phase_id, **fields):
    return lambda run: run.named[phase_id]["emitted"][0]["data"].update(fields)


# Each fault: the error rules that it must raise, in its own trace, and how it is planted.
FAULTS = {
    "unknown phase": (["event-of-unknown-phase"], _sets("tidy", phase_id="tidy_up", emitted=[])),
    "cut start": (["illegal-start"], _cut_start),
    "skipped step": (["illegal-step"], lambda run: run.add("tidy")),
    "branch left out": (["branch-left-out"], lambda run: run.remove("right")),
    "unfinished": (["run-unfinished"], lambda run: run.remove("tidy")),
    "retries": (["illegal-step", "too-many-retries"], _one_retry_too_many),
    "duplicated": (
        ["token-duplicated"],
        lambda run: run.named["tidy"].update(consumed=[run.token(CONTEXT)]),
    ),
    "lost": (["token-lost"], _sets("decide", consumed=[])),
    "lost on the way": (["token-lost"], lambda run: run.remove("observe", "store")),
    "late": (["token-late"], lambda run: _delay(run, "fetch", 70)),
    "never emitted": (["token-unmatched"], _sets("tidy", consumed=["ReputationUpdate"])),
    "undeclared input": (
        ["token-unmatched", "undeclared-input"],
        lambda run: run.named["decide"]["consumed"].append("ReputationUpdate"),
    ),
    "misdelivered": (["token-unmatched"], _misdeliver),
    "early join": (["join-too-early"], _sets("right", duration_ms=30_000)),
    "timeout": (["timeout-exceeded"], _sets("left2", duration_ms=600)),
    "against κ": (["step-forbidden-by-kappa"], _payload("fetch", max_kappa=0)),
    "undeclared call": (["undeclared-call"], _sets("apply", calls=["memory.store_node"])),
    "undeclared emission": (["undeclared-emission"], _sets("split", emitted=[NOTE])),
    "bad payload": (["invalid-payload"], _payload("fetch", routing="sideways")),
    "failed and emitted": (["failed-phase-emitted"], _give_up_with_a_token),
    "no output": (["output-not-emitted"], _omit_output),
    "two outputs": (["idempotent-output-differs"], _two_outputs),
    "not awaited": (
        ["inner-loop-not-awaited"],
        lambda run: run.named["vote"].update(time=run.named["weigh"]["time"] + 0.5),
    ),
    "no deliberation": (["deliberation-skipped"], _ignore_kappa),
    "no quorum": (["acted-without-quorum"], _payload("vote", confidence=0.5)),
    "event id": (
        ["event-id-reused"],
        lambda run: run.named["tidy"].update(event_id=f"decide-{run.start}"),
    ),
    "token id": (["token-id-reused"], _repeat_id),
    "workspace": (["trace-crosses-workspaces"], _sets("tidy", workspace_id="w2")),
    "token workspace": (["token-crosses-workspaces"], _cross_with_a_token),
    "trace id": (["trace-id-not-propagated"], _payload("fetch", trace_id="another")),
}
_NEED_DELIBERATION = ("not awaited", "no deliberation", "no quorum", "against κ")


def generate(seed, faults, sound):
    """Shuffled and partly repeated events, and the errors that they hold as (trace, rule)."""
    rng, clock = random.Random(seed), START
    events, expected = [], []
    for number, fault in enumerate([*faults, *[None] * sound]):
        trace_id, has_ids = f"trace-{number}", rng.random() < 0.5
        # A fault goes in a trace's last run, and a cut start in its only one.
        runs = 1 if fault == "cut start" else rng.randint(1, 3)
        for run_number in range(1, runs + 1):
            deliberates = rng.random() < 0.4 or fault in _NEED_DELIBERATION
            run = Run(rng, trace_id, clock := clock + 200, has_ids=has_ids, deliberates=deliberates)
            if fault and run_number == runs:
                rules, plant = FAULTS[fault]
                plant(run)
                expected += [(trace_id, rule) for rule in rules]
            elif rng.random() < 0.15:
                run.abort()
            events += run.events
    for number, event in enumerate(rng.sample(events, len(events) // 10)):
        event.setdefault("event_id", f"sent-twice-{number}")
        events.append(event)
    rng.shuffle(events)
    return events, sorted(expected)


def errors_of(report):
    """As `generate` gives them. A trace that a run sets off is named after that run's."""
    errors = (finding for finding in report.findings if finding.severity == "error")
    return sorted((f.witness["trace_id"].partition("/")[0], f.rule) for f in errors)
