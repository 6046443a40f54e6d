"""The definitions taken literally, and every execution of participants that follow them locally.

A guard here is `NAME > 0` or `NAME <= 0`, or several joined by `&&`.
"""

from collections import Counter
from itertools import combinations, product


def holds(step, values):
    parts = [part.split() for part in step.get("guard", "").split("&&") if part]
    return all(values[name] == (relation == ">") for name, relation, _ in parts)


def names_read(step):
    return {part.split()[0] for part in step.get("guard", "").split("&&") if part}


def channel(step):
    return step["from"], step["to"], step["token"]


class Protocol:
    def __init__(self, steps):
        """Each step comes later in the list than those in its `after`."""
        self.steps = {step["step"]: step for step in steps}
        self.earlier = {}
        for name, step in self.steps.items():
            after = step.get("after", [])
            self.earlier[name] = set(after).union(*(self.earlier[each] for each in after))
        names = sorted(set().union(*map(names_read, steps)))
        choices = product((False, True), repeat=len(names))
        self.worlds = [World(self, dict(zip(names, each, strict=True))) for each in choices]

    def agree_up_to(self, name, one, other):
        sender = self.steps[name]["from"]
        own = [self.steps[each] for each in (*self.earlier[name], name)]
        return all(
            holds(step, one.values) == holds(step, other.values)
            for step in own
            if step["from"] == sender
        )

    def faults(self):
        """The rules that should fire, each with its step or name."""
        found = {("step-never-happens", name) for name in self.steps}
        found -= {("step-never-happens", name) for w in self.worlds for name in w.happened}
        deciders = set()
        for world in self.worlds:
            for name in world.happened:
                step = self.steps[name]
                before = [self.steps[each] for each in self.earlier[name] & world.happened]
                fresh = names_read(step).difference(*map(names_read, before))
                deciders |= {(each, step["from"]) for each in fresh}
                if any(not world.enforces(name, each) for each in world.waits(name)):
                    found.add(("unenforceable-order", name))
                if any(self.misleads(name, world, other) for other in self.worlds):
                    found.add(("uninformed-sender", name))
            for one, other in combinations(sorted(world.happened), 2):
                is_alike = channel(self.steps[one]) == channel(self.steps[other])
                if is_alike and one not in self.earlier[other]:
                    found.add(("racing-steps", other))
        doubts = {name for rule, name in found if rule == "uninformed-sender"}
        found -= {
            ("uninformed-sender", name)
            for name in doubts
            if any(
                self.steps[e]["from"] == self.steps[name]["from"]
                for e in doubts & self.earlier[name]
            )
        }
        owners = Counter(name for name, _ in deciders)
        return found | {("choice-without-owner", name) for name in owners if owners[name] > 1}

    def misleads(self, name, world, other):
        posted = Counter(channel(self.steps[each]) for each in other.happened)
        if not (self.agree_up_to(name, world, other) and world.told(name) <= posted):
            return False
        return name not in other.happened or not other.told(name) <= world.told(name)

    def mishaps(self):
        return {mishap for world in self.worlds for mishap in world.explore()}


class World:
    """One valuation."""

    def __init__(self, protocol, values):
        self.protocol, self.steps, self.values = protocol, protocol.steps, values
        self.happened, skipped_by = set(), {}
        for name, step in self.steps.items():
            after = step.get("after", [])
            if after and not any(
                a in self.happened or step["from"] in skipped_by[a] for a in after
            ):
                skipped_by[name] = set().union(*(skipped_by[each] for each in after))
            elif holds(step, values):
                self.happened.add(name)
            else:
                skipped_by[name] = {step["from"]}

    def waits(self, name):
        after = self.steps[name].get("after", [])
        return set().union(*({a} if a in self.happened else self.waits(a) for a in after))

    def enforces(self, name, awaited):
        first, earlier = self.steps[awaited], self.protocol.earlier
        return self.steps[name]["from"] in (first["from"], first["to"]) or any(
            self.steps[each]["from"] == first["to"] and awaited in earlier[each]
            for each in earlier[name] & self.happened
        )

    def told(self, name):
        before = (self.steps[each] for each in self.protocol.earlier[name] & self.happened)
        return Counter(channel(step) for step in before if step["to"] == self.steps[name]["from"])

    def seems_due(self, name, inbox):
        """All that a sender has is its own guards and what it has received."""
        return any(
            name in guess.happened
            and self.protocol.agree_up_to(name, self, guess)
            and guess.told(name) <= inbox
            for guess in self.protocol.worlds
        )

    def explore(self):
        """What goes wrong in any order of sends and deliveries. Each channel keeps its order."""
        states, seen = [((), frozenset())], set()
        for sent, received in states:
            inbox = Counter(channel(self.steps[each]) for each in received)
            due = {n for n in self.steps if n not in sent and self.seems_due(n, inbox)}
            moves = []
            for name in due:
                sender = self.steps[name]["from"]
                if any(self.steps[e]["from"] == sender for e in due & self.protocol.earlier[name]):
                    continue
                if name not in self.happened:
                    yield "spurious send"
                elif any(
                    each not in (sent if self.steps[each]["from"] == sender else received)
                    for each in self.waits(name)
                ):
                    yield "early send"
                moves.append(((*sent, name), received))
            in_flight = {channel(self.steps[n]): n for n in reversed(sent) if n not in received}
            moves += [(sent, received | {name}) for name in in_flight.values()]
            if not moves and not self.happened <= received:
                yield "deadlock"
            for after, delivered in moves:
                key = tuple(sorted(after, key=lambda n: channel(self.steps[n]))), delivered
                if key not in seen:
                    seen.add(key)
                    states.append((after, delivered))
