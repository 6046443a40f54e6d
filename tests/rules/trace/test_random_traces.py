"""The rules against plain simulations, on random traces that are mostly wrong."""

import random
from collections import deque
from copy import deepcopy

import pytest

import pulse_rules

from ...builders import loop, phase
from .case import START, event

pytestmark = pytest.mark.slow

POLICIES = [{}, {"on_failure": "skip"}, {"on_failure": "abort_loop"}, {"on_failure": "retry"}]
POLICIES += [{"on_failure": "retry", "max_retries": most} for most in (0, 1, 2)]


class Shape:
    """Stages in a row. A stage is a phase, or a choice or a fork of chains of phases."""

    def __init__(self, rng):
        self.next, self.branches, names = {}, {}, (f"p{number}" for number in range(99))
        self.entry = here = next(names)
        for _ in range(rng.randint(1, 3)):
            kind, join = rng.choice(["phase", "choice", "fork", "fork"]), next(names)
            count = 0 if kind == "phase" else rng.randint(2, 3)
            chains = [[next(names) for _ in range(rng.randint(1, 2))] for _ in range(count)]
            self.next[here] = [chain[0] for chain in chains] or [join]
            for chain in chains:
                self.next |= {p: [q] for p, q in zip(chain, [*chain[1:], join], strict=True)}
            if kind == "fork":
                self.branches[here] = chains
            here = join
        self.final, self.next[here] = here, [self.entry]
        self.policy = {name: rng.choice(POLICIES) for name in self.next}

    def manifest(self):
        heads = {chain[0] for chains in self.branches.values() for chain in chains}
        phases = (
            phase(f"{name} > {' '.join(onward)}", parallel=name in heads, **self.policy[name])
            for name, onward in self.next.items()
        )
        return loop(*phases, closure=f"{self.final} {self.entry}")


class Strand:
    """One line of control: what it may run next, and whether the run may end instead."""

    def __init__(self, allowed, chain=()):
        self.allowed, self.chain = allowed, chain
        self.last, self.may_end, self.is_done, self.failures = None, False, False, 0

    def run(self, shape, name, failed):
        policy = shape.policy[name]
        self.failures = self.failures + 1 if failed and self.last == name else int(failed)
        self.last, self.may_end = name, name == shape.final
        self.is_done = not failed or policy.get("on_failure") == "skip"
        most = policy.get("max_retries")
        if self.is_done:
            self.allowed = shape.next[name]
        elif policy.get("on_failure") == "retry" and (most is None or self.failures <= most):
            self.allowed, self.may_end = [name], self.may_end or most is None
        else:
            self.allowed, self.may_end = [], True


def advance(shape, strands, name, failed):
    """The strands after an event, or None if it is not allowed."""
    strands = deepcopy(strands)
    is_forked = len(strands) > 1
    if not (mover := next((each for each in strands if name in each.chain), None)):
        continues = all(name in each.allowed for each in strands)
        restarts = name == shape.entry and any(each.may_end for each in strands)
        if not (continues or restarts):
            return None
        strands = [mover := Strand([]) if is_forked else strands[0]]
    elif name not in mover.allowed:
        return None
    mover.run(shape, name, failed)
    if name in shape.branches and mover.is_done:
        return [Strand(chain[:1], chain) for chain in shape.branches[name]]
    return strands


def conforms(shape, steps):
    strands = [Strand([shape.entry])]
    for name, failed in steps:
        if (strands := advance(shape, strands, name, failed)) is None:
            return False
    return any(each.may_end for each in strands)


def walk(shape, rng):
    """Legal steps, perhaps cut short, and perhaps with one mistake."""
    steps, strands = [], [Strand([shape.entry])]
    while len(steps) < 30 and not (any(each.may_end for each in strands) and rng.random() < 0.6):
        options = [
            (name, rng.random() < 0.2) for name in rng.sample(sorted(shape.next), len(shape.next))
        ]
        step = next(each for each in options if advance(shape, strands, *each))
        steps, strands = [*steps, step], advance(shape, strands, *step)
    place, other = rng.randrange(len(steps)), rng.randrange(len(steps))
    match rng.choice(["none", "drop", "repeat", "swap", "fail", "cut"]):
        case "drop" if len(steps) > 1:
            del steps[place]
        case "repeat":
            steps.insert(other, steps[place])
        case "swap":
            steps[place], steps[other] = steps[other], steps[place]
        case "fail":
            steps[place] = (steps[place][0], True)
        case "cut":
            del steps[place + 1 :]
    return steps


@pytest.mark.parametrize("seed", range(12))
def test_fidelity_agrees_with_a_simulation(seed):
    rng = random.Random(seed)
    shape = Shape(rng)
    traces = {str(number): walk(shape, rng) for number in range(150)}
    events = [
        event(name + "!" * failed, trace_id=trace_id, seq=seq)
        for trace_id, steps in traces.items()
        for seq, (name, failed) in enumerate(steps)
    ]
    rng.shuffle(events)
    report = pulse_rules.audit(events, shape.manifest(), max_findings=0)
    refused = {f.witness["trace_id"] for f in report.findings if f.test == "T21"}
    assert refused == {name for name, steps in traces.items() if not conforms(shape, steps)}
    assert 10 < len(refused) < 140


def queue_faults(events):
    waiting, faults, has_emitted = deque(), [], False
    for index, each in enumerate(events):
        for _ in each["consumed"]:
            if not waiting:
                faults.append((index, "duplicated" if has_emitted else "unmatched"))
            elif each["time"] - events[waiting.popleft()]["time"] > 60:
                faults.append((index, "late"))
        waiting += [index] * len(each["emitted"])
        has_emitted |= bool(each["emitted"])
    return faults + [(index, "lost") for index in waiting]


@pytest.mark.parametrize(("seed", "engine", "count"), [(0, "duckdb", 300), (1, "pydatalog", 20)])
def test_tokens_without_ids_agree_with_a_queue(seed, engine, count):
    rng = random.Random(seed)

    def tokens():
        return ["TopologyContext"] * rng.choice([0, 0, 1, 1, 2])

    traces = {
        str(name): [
            event("p", 25 * step, takes=tokens(), emits=tokens(), trace_id=name)
            for step in range(rng.randint(1, 10))
        ]
        for name in range(count)
    }
    events = [each for steps in traces.values() for each in steps]
    report = pulse_rules.audit(events[::-1], as_of=START + 999, max_findings=0, engine=engine)
    found = [
        (f.witness["trace_id"], f.witness["position"] - 1, f.witness["fault"])
        for f in report.findings
    ]
    expected = [(name, *fault) for name, steps in traces.items() for fault in queue_faults(steps)]
    assert sorted(found) == sorted(expected)
    assert len({fault for _, _, fault in expected}) == 4
