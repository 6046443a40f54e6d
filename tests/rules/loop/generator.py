"""Random typed loops for the simulator to judge: built to be sound, and then often damaged.

They pass the schema and T13, their predicates can all hold, and `may_emit` is their only effect,
so that what is wrong with one is always a matter of its runs.
"""

from collections import namedtuple
from itertools import combinations

from tests.builders import loop, send
from tests.rules.loop.simulator import VENDOR_TOKENS

TOKENS = {"tokens": {token: {"linearity": each} for token, each in VENDOR_TOKENS.items()}}
PEER = "other.loop"

# In each list, exactly one comparison holds. A new constant needs new values in `DOMAINS`.
PARTITIONS = {
    "kappa": [
        ["kappa > 0", "kappa == 0"],
        ["kappa == 0", "kappa >= 1"],
        ["kappa > 1", "kappa <= 1"],
        ["kappa >= 2", "kappa == 1", "kappa < 1"],
    ],
    "amount": [
        ["amount > 100", "amount <= 100"],
        ["amount < 100", "amount >= 100"],
        ["amount > 100", "amount == 100", "amount < 100"],
    ],
    "score": [["score < 0.8", "score >= 0.8"], ["score >= 0.8", "score < 0.8"]],
    "status": [
        ["status == 'success'", "status != 'success'"],
        ["status in ['success', 'failure']", "status not in ['success', 'failure']"],
        ["status == 'success'", "status == 'failure'", "status not in ['success', 'failure']"],
    ],
    "urgent": [["urgent == true", "urgent == false"], ["urgent != true", "urgent == true"]],
}

# A lane is a list of phases that each run once, in that order, whenever the first of them does.
# An arm is the lane of one successor, and is empty if that successor is where the arms meet.
Split = namedtuple("Split", "head arms conditions")


def random_loop(rng, name):
    draft = Draft(rng)
    if draft.chance(0.1):
        tangle(draft)
    else:
        build(draft)
    for _ in range(rng.choice([1, 1, 2, 2, 3])):
        rng.choice(TOKEN_PATTERNS)(draft, draft.fresh_token())
    for _ in range(rng.choice([0, 1, 2, 3])):
        rng.choice(TRIMMINGS)(draft)
    for _ in range(rng.choice([0, 0, 0, 1, 1, 2])):
        rng.choice(DAMAGE)(draft)
    return draft.manifest(name)


class Draft:
    """A loop in the making. Its phases are known by their ids."""

    def __init__(self, rng):
        self.rng = rng
        self.phases, self.connections, self.fields = {}, [], {}
        self.lanes, self.choices, self.forks, self.twins = [], [], [], []
        self.first = self.last = None
        # Few names, so that phases often share one, and the valuations stay few.
        self.names = rng.sample(list(PARTITIONS)[1:], rng.choice([1, 1, 1, 2, 2, 3]))
        if self.chance(0.6):
            self.names.append("kappa")
        self.tokens = rng.sample(list(VENDOR_TOKENS), len(VENDOR_TOKENS))

    def chance(self, share):
        return self.rng.random() < share

    def add(self, kind=None, after=None):
        name = f"p{len(self.phases)}"
        kind = kind or self.rng.choice(["act"] * 8 + ["learn"] * 3 + ["retrieve"])
        self.phases[name] = {"id": name, "kind": kind, "successors": []}
        if after:
            self.link(after, name)
        return name

    def lane(self, *names):
        self.lanes.append(list(names))
        return self.lanes[-1]

    def successors(self, name):
        return self.phases[name]["successors"]

    def link(self, name, successor):
        if successor not in self.successors(name):
            self.successors(name).append(successor)

    def part(self, name, key):
        return self.phases[name].setdefault(key, {})

    def refine(self, name, **refinements):
        self.part(name, "refinements").update(refinements)

    def guard(self, name, successor, predicate):
        self.part(name, "refinements").setdefault("guards", {})[successor] = predicate

    def require(self, name, predicate):
        text = predicate.removeprefix("kappa ") if self.chance(0.7) else predicate
        self.refine(name, requires_kappa=text)

    def list_in(self, name, part, key, item):
        items = self.part(name, part).setdefault(key, [])
        if item not in items:
            items.append(item)

    def takes(self, name, token):
        self.list_in(name, "inputs", "tokens", token)

    def may_take(self, name, token):
        self.list_in(name, "refinements", "optional_inputs", token)
        if self.chance(0.5):
            self.takes(name, token)

    def emits(self, name, token):
        self.list_in(name, "outputs", "tokens", token)

    def may_emit(self, name, token):
        self.list_in(name, "effects", "may_emit", token)

    def sends(self, name, token, when=None):
        self.connections.append(send(name, token, PEER, when, f"c{len(self.connections)}"))

    def any_phase(self):
        return self.rng.choice(list(self.phases))

    def fresh_token(self):
        """Mostly one that is not yet in use, since patterns that share a token tend to clash."""
        if not self.chance(0.15):
            self.tokens.append(self.tokens.pop(0))
        return self.tokens[-1]

    def any_token(self):
        """Mostly one that is in use."""
        return self.rng.choice(self.tokens[-2:])

    def in_order(self):
        """Two phases of which the first runs before the second, and as often."""
        pairs = [pair for lane in self.lanes for pair in combinations(lane, 2)]
        for head, arms, _ in self.forks:
            pairs += [(head, arm[-1]) for arm in arms if arm]
        return self.rng.choice(pairs) if pairs else (self.first, self.last)

    def comparison(self, name=None):
        name = name or self.rng.choice(self.names)
        return self.rng.choice(self.rng.choice(PARTITIONS[name]))

    def predicate(self):
        if len(self.names) < 2 or self.chance(0.7):
            return self.comparison()
        # With two different names, both it and its negation can hold.
        sides = [self.comparison(name) for name in self.rng.sample(self.names, 2)]
        return self.rng.choice([" && ", " || "]).join(sides)

    def partition(self, size, name=None):
        """Predicates of which exactly one holds: `size` of them, where the name has so many."""
        if size == 2 and not name and self.chance(0.25):
            predicate = self.predicate()
            return [predicate, f"!({predicate})"]
        known = PARTITIONS[name or self.rng.choice(self.names)]
        return self.rng.choice([each for each in known if len(each) == size] or known)

    def manifest(self, name):
        phases = list(self.phases.values())
        if self.chance(0.4):
            self.rng.shuffle(phases)
        if self.connections:
            self.fields["connections"] = self.connections
        if any(each["kind"] == "route" for each in phases) and self.chance(0.3):
            self.fields["invariants"] = {"kappa_routing": True}
        return loop(*phases, name=name, closure=f"{self.last} {self.first}", **self.fields)


# Shapes. Each goes on from the last phase of a lane, with about `room` phases more.


def build(draft):
    draft.first = draft.add("retrieve" if draft.chance(0.85) else "act")
    lane = grow(draft, draft.lane(draft.first), draft.rng.randint(3, 9))
    draft.last = lane[-1]
    draft.rng.choice([restart] * 7 + [stop, consolidate, go_on_for_ever, end_or_go_on])(draft)


def grow(draft, lane, room):
    limit = len(draft.phases) + room
    while (room := limit - len(draft.phases)) > 0:
        shapes = [shape for shape, least in SHAPES if least <= room]
        draft.rng.choice(shapes)(draft, lane, room)
    return lane


def step(draft, lane, room):
    lane.append(draft.add(after=lane[-1]))


def arms_from(draft, head, count, room):
    """`count` lanes that start at successors of `head`, and share `room` phases."""
    arms, spare = [], room - count
    for _ in range(count):
        extra = draft.rng.choice([0, 0, spare, draft.rng.randint(0, spare)])
        spare -= extra
        arms.append(grow(draft, draft.lane(draft.add(after=head)), extra))
    return arms


def decide(draft, head):
    """Guard the successors of `head` in one of several styles, and return their conditions."""
    successors = draft.successors(head)
    style = draft.rng.choice(["none", "none", "guards", "guards", "else", "else", "kappa", "kappa"])
    if draft.chance(0.75):
        draft.phases[head]["kind"] = "route"
    if style == "none":
        return []
    conditions = draft.partition(len(successors), "kappa" if style == "kappa" else None)
    for successor, condition in zip(successors, conditions, strict=False):
        # On a phase that other edges lead to, `requires_kappa` would bar those too.
        is_private = sum(successor in draft.successors(each) for each in draft.phases) == 1
        if style == "kappa" and is_private and successor != draft.first:
            if successor != successors[-1] or draft.chance(0.6):
                draft.require(successor, condition)
        else:
            draft.guard(head, successor, condition)
    if style == "else":
        draft.guard(head, successors[-1], "else")
    return conditions


def choice(draft, lane, room):
    head = lane[-1]
    count = draft.rng.randint(1, min(3, room - 1))
    arms = arms_from(draft, head, count, room - 1)
    merge = draft.add()
    if count == 1 or (count == 2 and draft.chance(0.2)):
        arms.append([])
    leaves = draft.chance(0.15)
    for arm in arms[leaves:]:
        draft.link(arm[-1] if arm else head, merge)
    draft.choices.append(Split(head, arms, decide(draft, head)))
    lane.append(merge)


def twin_choices(draft, lane, room):
    """Two detours, of which a run takes both or neither."""
    taken, passed = draft.partition(2)[:2]
    detours = []
    for _ in range(2):
        head = lane[-1]
        detour = draft.add(after=head)
        lane.append(draft.add(after=detour))
        draft.link(head, lane[-1])
        draft.phases[head]["kind"] = "route"
        draft.guard(head, detour, taken)
        draft.guard(head, lane[-1], draft.rng.choice([passed, "else"]))
        detours.append(detour)
    draft.twins.append(detours)


def fork(draft, lane, room):
    head = lane[-1]
    is_staggered = room >= 5 and draft.chance(0.3)
    count = 3 if is_staggered or (room >= 4 and draft.chance(0.15)) else 2
    arms = arms_from(draft, head, count, room - 1 - is_staggered)
    for successor in draft.successors(head):
        draft.phases[successor]["parallel"] = True
    tails = [arm[-1] for arm in arms]
    if is_staggered:
        early = draft.add(after=tails.pop())
        draft.link(tails.pop(), early)
        tails.append(early)
    join = draft.add()
    leaves = draft.chance(0.2)
    for tail in tails[leaves:]:
        draft.link(tail, join)
    if draft.chance(0.25):
        for successor in draft.successors(head)[: draft.rng.randint(1, count)]:
            draft.guard(head, successor, draft.predicate())
        if draft.chance(0.3):
            draft.guard(head, draft.successors(head)[-1], "else")
    else:
        for arm in arms[leaves:]:
            draft.lane(*arm, join)
        draft.forks.append(Split(head, arms, []))
    lane.append(join)


def cycle(draft, lane, room):
    top = lane.pop() if draft.chance(0.5) else draft.add(after=lane[-1])
    if draft.chance(0.3):
        draft.phases[top]["kind"] = "retrieve"
    body = draft.lane(top)
    test = grow(draft, body, draft.rng.randint(draft.chance(0.9), room - 2 or 1))[-1]
    draft.link(draft.add(after=test) if draft.chance(0.25) else test, top)
    lane.append(draft.add(after=test))
    decide(draft, test)


def nested_fork(draft, lane, room):
    head = lane[-1]
    inner, other = (draft.lane(draft.add(after=head)) for _ in range(2))
    for successor in draft.successors(head):
        draft.phases[successor]["parallel"] = True
    fork(draft, inner, room - 3)
    lane.append(draft.add(after=inner[-1]))
    draft.link(other[-1], lane[-1])
    draft.forks.append(Split(head, [inner, other], []))


def retried_fork(draft, lane, room):
    body = draft.lane(lane.pop())
    fork(draft, body, room - 1)
    draft.link(body[-1], body[0])
    lane.append(draft.add(after=body[-1]))
    decide(draft, body[-1])


# With the least room that each needs. Here and below, what is listed twice is twice as likely.
SHAPES = [
    *[(choice, 2), (fork, 3)] * 2,
    (step, 1),
    (cycle, 2),
    (twin_choices, 4),
    (retried_fork, 4),
    (nested_fork, 6),
]


def restart(draft):
    draft.link(draft.last, draft.first)


def stop(draft):
    """The last phase has no successors."""


def consolidate(draft):
    draft.phases[draft.last]["kind"] = "consolidate"
    restart(draft)


def go_on_for_ever(draft):
    restart(draft)
    draft.phases[draft.first]["kind"], draft.phases[draft.last]["kind"] = "retrieve", "route"
    draft.refine(draft.last, final=False)


def end_or_go_on(draft):
    """The restart is one of two successors, so that it may have a guard."""
    extra = draft.add(draft.rng.choice(["consolidate", "learn"]), after=draft.last)
    restart(draft)
    if draft.chance(0.5):
        draft.link(extra, draft.first)
    decide(draft, draft.last)


def tangle(draft):
    """A graph with no structure, in which an edge leads to each phase."""
    draft.first = draft.add("retrieve")
    for _ in range(draft.rng.randint(3, 6)):
        kind = draft.rng.choice([None, None, "route"])
        draft.last = draft.add(kind, after=draft.rng.choice(list(draft.phases)[-2:]))
        if draft.chance(0.35):
            draft.phases[draft.last]["parallel"] = True
    restart(draft)
    for _ in range(draft.rng.randint(1, 3)):
        add_edge(draft)
    for name in draft.phases:
        if len(draft.successors(name)) > 1 and draft.chance(0.5):
            decide(draft, name)


# Uses of a token that are sound, unless a branch exits early or another pattern interferes.


def hand_over(draft, token):
    emitter, taker = draft.in_order()
    draft.emits(emitter, token)
    draft.takes(taker, token)


def hand_over_twice(draft, token):
    hand_over(draft, token)
    hand_over(draft, token)


def hand_over_perhaps(draft, token):
    emitter, taker = draft.in_order()
    draft.may_emit(emitter, token)
    draft.may_take(taker, token)


def across_a_choice(draft, token):
    if not draft.choices:
        hand_over(draft, token)
        return
    head, arms, conditions = draft.rng.choice(draft.choices)
    filled = [arm for arm in arms if arm]
    if len(filled) == len(arms) and draft.chance(0.6):
        draft.emits(head, token)
        for arm in arms:
            draft.takes(draft.rng.choice(arm), token)
    elif conditions and draft.chance(0.5):
        # It is sent exactly when the run does not take the arm that has its taker.
        draft.emits(head, token)
        draft.takes(arms[0][-1], token)
        draft.sends(head, token, f"!({conditions[0]})")
    else:
        draft.may_emit(head, token)
        draft.takes(draft.rng.choice(draft.rng.choice(filled)), token)


def between_twins(draft, token):
    if not draft.twins:
        across_a_choice(draft, token)
        return
    emitter, taker = draft.rng.choice(draft.twins)
    draft.emits(emitter, token)
    draft.takes(taker, token)


def send_away(draft, token):
    emitter = draft.any_phase()
    draft.rng.choice([draft.emits, draft.may_emit])(emitter, token)
    for condition in draft.partition(2) if draft.chance(0.4) else [None]:
        draft.sends(emitter, token, condition)


def send_sometimes(draft, token):
    emitter = draft.any_phase()
    draft.may_emit(emitter, token)
    draft.sends(emitter, token, draft.predicate())


def arrive(draft, token):
    taker, later = draft.in_order()
    signal = f"signal:{token}"
    sources = [signal, signal, "external", f"{signal}|external", f"loop:{PEER}"]
    draft.part(taker, "inputs")["from"] = draft.rng.choice(sources)
    (draft.may_take if draft.chance(0.15) else draft.takes)(taker, token)
    if draft.chance(0.5 if VENDOR_TOKENS[token] in ("relevant", "unrestricted") else 0.1):
        draft.takes(later, token)


def start_with(draft, token):
    params = {"from_loop": PEER, "from_phase": "report", "token": token}
    draft.fields["cadence"] = {"type": "cross_loop_signal", "params": params}
    draft.takes(draft.rng.choice(draft.lanes[0]) if draft.lanes else draft.first, token)


TOKEN_PATTERNS = [
    *[hand_over] * 4,
    *[across_a_choice, between_twins] * 2,
    hand_over_twice,
    hand_over_perhaps,
    send_away,
    send_sometimes,
    arrive,
    start_with,
]


# Features that mostly leave a sound loop sound.


def skip_an_idle_phase(draft):
    idle = [each for each in draft.phases.values() if not {"inputs", "outputs"} & each.keys()]
    if idle:
        draft.rng.choice(idle)["on_failure"] = "skip"


def retry(draft):
    fields = {"on_failure": "retry", "max_retries": draft.rng.randint(1, 3), "idempotent": True}
    draft.phases[draft.any_phase()].update(fields)


def repeat(draft):
    draft.refine(draft.any_phase(), repeats=True)


def precede(draft):
    earlier, later = draft.in_order()
    draft.list_in(later, "refinements", "preceded_by", earlier)


def follow(draft):
    earlier, later = draft.in_order()
    draft.list_in(earlier, "refinements", "followed_by", later)


def add_entry(draft):
    successor = draft.rng.choice([draft.first, draft.any_phase()])
    entry = draft.add("act")
    draft.link(entry, successor)
    way = draft.rng.choice(["retrieve", "external", "initial"])
    if way == "retrieve":
        draft.phases[entry]["kind"] = "retrieve"
    elif way == "external":
        draft.part(entry, "inputs")["from"] = "external"
    else:
        draft.refine(entry, initial=True)


def mark_initial(draft):
    name = draft.any_phase()
    if name != draft.first:
        draft.refine(name, initial=draft.phases[name]["kind"] != "retrieve")


def mark_final(draft):
    name = draft.any_phase()
    if draft.chance(0.5):
        draft.refine(name, final=True)
    else:
        draft.phases[name]["kind"] = "consolidate"
        if draft.chance(0.5) and name != draft.last and draft.successors(name):
            draft.refine(name, final=False)


def narrow_the_start(draft):
    draft.require(draft.first, draft.comparison("kappa"))


TRIMMINGS = [
    *[skip_an_idle_phase, retry, repeat, precede, follow] * 2,
    add_entry,
    mark_initial,
    mark_final,
    narrow_the_start,
]


# Changes that often break a loop.


def add_edge(draft):
    draft.link(draft.any_phase(), draft.any_phase())


def drop_edge(draft):
    name = draft.any_phase()
    if successors := draft.successors(name):
        dropped = successors.pop(draft.rng.randrange(len(successors)))
        draft.phases[name].get("refinements", {}).get("guards", {}).pop(dropped, None)


def add_orphan(draft):
    successor = draft.any_phase()
    draft.link(draft.add(), successor)


def add_trap(draft):
    trap = draft.add(after=draft.any_phase())
    draft.link(draft.add(after=trap) if draft.chance(0.5) else trap, trap)


def forbid_ending(draft):
    draft.refine(draft.rng.choice([draft.last, draft.any_phase()]), final=False)


def toggle_parallel(draft):
    for successor in draft.successors(draft.any_phase()):
        draft.phases[successor]["parallel"] = not draft.phases[successor].get("parallel")


def reenter_a_fork(draft):
    if draft.forks:
        head, arms, _ = draft.rng.choice(draft.forks)
        draft.link(draft.rng.choice(arms)[-1], head)


def cross_branches(draft):
    """One edge between two branches only orders them. With one each way, they may deadlock."""
    if draft.forks:
        arms = draft.rng.sample(draft.rng.choice(draft.forks).arms, 2)
        one, other = (draft.rng.choice(arm) for arm in arms)
        draft.link(one, other)
        if draft.chance(0.7):
            draft.link(other, one)


def change_guard(draft):
    name = draft.any_phase()
    if draft.choices and draft.chance(0.7):
        name = draft.rng.choice(draft.choices).head
    if draft.successors(name):
        draft.guard(name, draft.rng.choice(draft.successors(name)), draft.predicate())


def require_kappa(draft):
    draft.require(draft.any_phase(), draft.comparison("kappa"))


def add_taker(draft):
    draft.takes(draft.any_phase(), draft.any_token())


def add_emitter(draft):
    draft.rng.choice([draft.emits, draft.may_emit])(draft.any_phase(), draft.any_token())


def take_twice(draft):
    token = draft.rng.choice([each for each, kind in VENDOR_TOKENS.items() if kind == "affine"])
    hand_over(draft, token)
    draft.takes(draft.any_phase(), token)


def add_connection(draft):
    emitted = [
        (name, token)
        for name, phase in draft.phases.items()
        for part, key in (("outputs", "tokens"), ("effects", "may_emit"))
        for token in phase.get(part, {}).get(key, [])
    ]
    if emitted:
        draft.sends(*draft.rng.choice(emitted), draft.predicate() if draft.chance(0.6) else None)


def skip_any_phase(draft):
    phase = draft.phases[draft.any_phase()]
    phase["on_failure"] = "skip"
    phase.pop("max_retries", None)


def promise_any_order(draft):
    name, other = draft.rng.sample(list(draft.phases), 2)
    draft.list_in(name, "refinements", draft.rng.choice(["preceded_by", "followed_by"]), other)


DAMAGE = [
    *[add_edge] * 3,
    drop_edge,
    add_orphan,
    add_trap,
    forbid_ending,
    toggle_parallel,
    reenter_a_fork,
    cross_branches,
    change_guard,
    require_kappa,
    add_taker,
    add_emitter,
    take_twice,
    add_connection,
    skip_any_phase,
    promise_any_order,
]
