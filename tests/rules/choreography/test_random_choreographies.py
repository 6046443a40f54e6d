"""The rules against the literal definitions, a simulator, and each other."""

import random
from collections import Counter, defaultdict
from functools import cache

import pytest

import pulse_rules

from .builders import TOKENS, parallel, party, talk, token
from .simulator import Protocol

pytestmark = pytest.mark.slow

GUARDS = ["x > 0", "x <= 0", "y > 0", "y <= 0", "x > 0 && z > 0"]


def random_steps(rng):
    """Mostly a sender follows a step that it took part in, so that many are well formed."""
    steps = []
    for number in range(1, rng.randint(3, 7)):
        after = rng.sample(steps, k=min(len(steps), rng.choice([0, 1, 1, 1, 2, 2, 3])))
        involved = [after[0][end] for end in ("from", "to", "to")] if after else []
        sender = rng.choice(involved if involved and rng.random() < 0.9 else ["t.a", "t.b", "t.c"])
        receiver = rng.choice([each for each in ("t.a", "t.b", "t.c") if each != sender])
        kind = token(rng.choice(["Ask", "Yes", "No"]))
        steps.append({"step": number, "from": sender, "to": receiver, "token": kind})
        if after:
            steps[-1]["after"] = [each["step"] for each in after]
        if rng.random() < 0.35:
            steps[-1]["guard"] = rng.choice(GUARDS)
    return steps


def shuffled(rng, number, steps):
    return talk(*rng.sample(steps, k=len(steps)), name=f"n{number}")


def judge(seed, count):
    """Random protocols, each with the faults that the rules find."""
    rng = random.Random(seed)
    protocols = [random_steps(rng) for _ in range(count)]
    documents = [shuffled(rng, *each) for each in enumerate(protocols)]
    faults = defaultdict(set)
    for finding in pulse_rules.check(documents, tokens=TOKENS, max_findings=0).findings:
        about = finding.witness.get("name") or finding.witness["step"]
        faults[finding.subject].add((finding.rule, int(about) if about.isdigit() else about))
    return [(Protocol(steps), faults[f"t.n{number}"]) for number, steps in enumerate(protocols)]


@cache
def judged():
    return judge(1, 1500)


@pytest.mark.parametrize("seed", range(3))
def test_the_rules_agree_with_the_definitions(seed):
    fired = Counter()
    for protocol, faults in judge(seed, 500):
        expected = protocol.faults()
        # Either step of a race may be the one that is listed later.
        found, wanted = (
            {(rule, None if rule == "racing-steps" else at) for rule, at in each}
            for each in (faults, expected)
        )
        assert found == wanted, protocol.steps
        fired.update({rule for rule, _ in faults})
    assert len(fired) == 5
    assert min(fired.values()) > 8


def test_nothing_goes_wrong_in_what_the_rules_accept():
    accepted = [protocol for protocol, faults in judged() if not faults]
    assert [protocol.steps for protocol in accepted if protocol.mishaps()] == []
    assert sum(len(protocol.worlds) > 1 for protocol in accepted) > 300


def test_the_simulator_sees_what_goes_wrong_in_the_rest():
    refused = [protocol for protocol, faults in judged() if faults]
    assert set().union(*(p.mishaps() for p in refused[:200])) >= {"early send", "spurious send"}


def test_the_simulator_sees_a_deadlock():
    protocol = Protocol([{"step": 1, "from": "a", "to": "b", "token": "K"}])
    protocol.worlds[0].seems_due = lambda *_: False
    assert protocol.mishaps() == {"deadlock"}


def merged(conversation):
    """The steps, rebuilt from both of their ends."""
    ends = defaultdict(dict)
    for participant, projection in conversation.projections.items():
        order = [each.step for each in projection.obligations]
        assert order == [step for step in conversation.steps if step in order]
        for each in projection.obligations:
            sender, receiver = (participant, each.peer)[:: 1 if each.action == "emit" else -1]
            fields = {"guard": each.guard, "cadence": each.cadence, "after": list(each.after)}
            ends[each.step][each.action] = {
                "step": each.step,
                "from": sender,
                "to": receiver,
                "token": each.token,
                **{key: value for key, value in fields.items() if value},
            }
    assert all(both["emit"] == both["expect"] for both in ends.values())
    return [ends[step]["emit"] for step in conversation.steps]


@pytest.mark.parametrize("seed", range(25))
def test_merging_the_projections_gives_back_the_steps(seed):
    rng = random.Random(seed)
    steps = [
        each | {"cadence": "once"} if rng.random() < 0.3 else each for each in random_steps(rng)
    ]
    entries = [
        parallel({k: v for k, v in each.items() if k != "after"}, after=each["after"])
        if "after" in each and rng.random() < 0.3
        else each
        for each in steps
    ]
    found = merged(pulse_rules.project(shuffled(rng, seed, entries), tokens=TOKENS))
    assert sorted(found, key=lambda step: step["step"]) == steps
    order = [step["step"] for step in found]
    assert all(set(each.get("after", ())) <= set(order[:i]) for i, each in enumerate(found))


def follower(name, steps):
    """A loop with a phase for each of its steps, in this order."""
    specs = []
    for step in steps:
        kind = step["token"].rpartition(".")[2]
        if step["from"] == name:
            fields = {"when": step.get("guard"), "to_phase": f"p{step['step']}"}
            specs.append((f"p{step['step']} !{kind}>{step['to'][2:]}", fields))
        elif step["to"] == name:
            specs.append(f"p{step['step']} ?{kind}")
    return party(name[2:], *specs)


def cast(number, steps, orders):
    """A choreography and loops that keep these orders of steps, under names of their own."""
    own = {s["step"]: s | {end: f"{s[end]}{number}" for end in ("from", "to")} for s in steps}
    choreography = talk(*own.values(), name=f"n{number}")
    loops = (
        follower(name, map(own.get, orders[name[:3]])) for name in choreography["participants"]
    )
    return [choreography, *loops]


def can_finish(protocol, orders):
    """Whether loops that do their steps strictly in these orders get through every valuation."""
    for world in protocol.worlds:
        # A follower waits for each of its steps, also for one that does not happen.
        todo = {
            name: [s for s in steps if s in world.happened or protocol.steps[s]["to"] == name]
            for name, steps in orders.items()
        }
        sent = set()
        for _ in range(2 * len(protocol.steps)):
            for name, steps in todo.items():
                if steps and protocol.steps[steps[0]]["from"] == name:
                    if world.waits(steps[0]) <= sent:
                        sent.add(steps.pop(0))
                elif steps and steps[0] in sent:
                    steps.pop(0)
        if any(todo.values()):
            return False
    return True


def test_loops_pass_exactly_if_they_can_finish():
    """Each channel is used once, so that a step has one connection and one phase."""
    rng, documents, expected = random.Random(2), [], []
    accepted = [protocol for protocol, faults in judged() if not faults]
    for number, protocol in enumerate(accepted[:400]):
        steps = list(protocol.steps.values())
        if len({(step["to"], step["token"]) for step in steps}) < len(steps):
            continue
        orders = {}
        for name in ("t.a", "t.b", "t.c"):
            own = [step["step"] for step in steps if name in (step["from"], step["to"])]
            orders[name] = own if rng.random() < 0.6 else rng.sample(own, k=len(own))
        documents += cast(number, steps, orders)
        expected.append((protocol, orders))
    report = pulse_rules.check(documents, tokens=TOKENS)
    verdicts = [each.tests["T20"] for each in report.subjects if each.kind == "choreography"]
    for (protocol, orders), verdict in zip(expected, verdicts, strict=True):
        is_sound = can_finish(protocol, orders) and keeps_order(protocol, orders)
        assert verdict == ("pass" if is_sound else "fail"), (protocol.steps, orders)
    assert min(Counter(verdicts).values()) > 30
    assert {"deadlock", "emit-before-expect"} <= report.counts.keys()


def keeps_order(protocol, orders):
    """No loop sends a step before it has received one that the step follows."""
    return not any(
        protocol.steps[step]["from"] == name == protocol.steps[other]["to"]
        and other in protocol.earlier[step]
        and any({step, other} <= world.happened for world in protocol.worlds)
        for name, order in orders.items()
        for index, step in enumerate(order)
        for other in order[index:]
    )


def test_the_engines_give_the_same_report():
    rng, documents = random.Random(3), []
    for number in range(25):
        steps = random_steps(rng)
        names = [step["step"] for step in steps]
        orders = {each: rng.sample(names, k=len(names)) for each in ("t.a", "t.b", "t.c")}
        documents += cast(number, steps, orders)
    on_duckdb, on_pydatalog = (
        pulse_rules.check(documents, tokens=TOKENS, engine=engine, explain=True)
        for engine in ("duckdb", "pydatalog")
    )
    assert on_duckdb == on_pydatalog
    assert len(on_duckdb.counts) > 6
