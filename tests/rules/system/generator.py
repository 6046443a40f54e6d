"""Random systems of typed loops: built to follow a random protocol, and then often damaged.

No loop of a new system has a fault of its own, so what is wrong is always how they interact.
"""

from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import groupby

from tests.builders import loop, send
from tests.rules.choreography.simulator import Protocol
from tests.rules.loop.generator import PARTITIONS
from tests.rules.loop.simulator import linearity
from tests.rules.system.members import inputs_of, is_used_up, members_of

# The simulator of one loop knows the last three, and takes any token that it does not as linear.
NAMES = [f"sim.v1.{each}" for each in ("Order", "Claim", "Quote", "Bill", "Offer", "Lease", "Fact")]
TOKENS = {"tokens": {token: {"linearity": linearity(token)} for token in NAMES}}

# Pairs of predicates of which exactly one holds. `score` is left to the retry cycles.
PAIRS = {name: [each for each in known if len(each) == 2] for name, known in PARTITIONS.items()}
PRIVATE_PAIRS = [*PAIRS["amount"], *PAIRS["status"]]
SYSTEM_PAIRS = [*PAIRS["kappa"] * 2, *PAIRS["urgent"], *PRIVATE_PAIRS]
# The simulator of choreographies reads only comparisons with 0.
GUARD_PAIRS = [["kappa > 0", "kappa <= 0"], ["urgent > 0", "urgent <= 0"]]
# In place of a predicate: whenever the loop likes.
AT_WILL = "at will"


def random_system(rng, prefix):
    while True:
        plan = Plan(rng, prefix, rng.choice(SYSTEM_PAIRS))
        manifests = plan.manifests(SYSTEM_DAMAGE, rng.choice([0, 1, 1, 2, 2, 3]))
        if suits(manifests, is_named_or_linear):
            return manifests


def random_conversation(rng, prefix):
    while True:
        plan = Plan(rng, prefix, rng.choice(GUARD_PAIRS))
        if Protocol(plan.steps).faults():
            continue
        manifests = plan.manifests(DAMAGE, rng.choice([0, 0, 0, 1, 1, 2]))
        if suits(manifests, has_a_taker):
            choreography = {
                "choreography_id": f"{prefix}.talk",
                "version": "1.0.0",
                "participants": list(plan.scripts),
                "global_type": plan.steps,
            }
            return choreography, manifests


def random_change(rng, manifests):
    """One of the loops, and its next version. That may have faults of its own."""
    old = rng.choice(manifests)
    new = deepcopy(old)
    peers = [each for each in manifests if each is not old]
    while new == old:
        for _ in range(rng.choice([1, 1, 2])):
            rng.choice(EDITS)(rng, new, peers)
    return old, {**new, "version": "1.1.0"}


def suits(manifests, is_received):
    members = members_of(manifests)
    if not all(is_received(member, each) for member in members for each in member.incoming):
        return False
    return not any(member.own_faults() for member in members)


def is_named_or_linear(member, message):
    is_named = any(message.token in inputs_of(each) for each in member.graph.phases.values())
    return is_named or linearity(message.token) == "linear"


def has_a_taker(member, message):
    return any(each.phase for each in member.takers_of(message))


def chance(rng, share):
    return rng.random() < share


# The protocol, and each loop's part in it.


@dataclass(eq=False)
class Deed:
    """One end of a step. The loop does it `when` that holds, and sends it on `condition`."""

    step: int
    is_send: bool
    peer: str
    token: str
    when: str | None
    condition: str | None = None
    is_sure: bool = True
    may_skip: bool = False
    source: str | None = None


class Plan:
    def __init__(self, rng, prefix, pair):
        self.rng, self.pair = rng, pair
        self.loops = [f"{prefix}.{each}" for each in "abcd"[: rng.choice([2, 2, 2, 3, 3, 4])]]
        self.steps, self.scripts = [], {}
        self.tokens = rng.sample(NAMES, len(NAMES))
        size = rng.randint(2, 4)
        while len(self.steps) < size or len(self.scripts) < min(len(self.loops), 3):
            leader = rng.choice(list(self.scripts) or self.loops)
            others = [each for each in self.loops if each != leader]
            rng.shuffle(others)
            others.sort(key=self.scripts.__contains__)
            when = rng.choice(pair) if chance(rng, 0.25) else None
            rng.choice(PATTERNS)(self, leader, others, when)

    def fresh_token(self):
        """Mostly one that is not yet in use."""
        if not (chance(self.rng, 0.1) and is_used_up(self.tokens[-1])):
            self.tokens.append(self.tokens.pop(0))
        return self.tokens[-1]

    def add(self, sender, receiver, when, token=None):
        number, token = len(self.steps) + 1, token or self.fresh_token()
        script = self.scripts.setdefault(sender, [])
        # It comes after the sender's last send, and all that the sender has received since.
        seen = [each for each in script if each.when in (None, when)]
        last = max((index for index, each in enumerate(seen) if each.is_send), default=0)
        after = [each for each in seen[last:] if chance(self.rng, 0.85)]
        is_implied = after and all(each.when == when and not each.is_send for each in after)
        guard = None if is_implied and chance(self.rng, 0.7) else when
        step = {"step": number, "from": sender, "to": receiver, "token": token}
        step |= {"after": [each.step for each in after]} if after else {}
        self.steps.append(step | ({"guard": guard} if guard else {}))
        script.append(Deed(number, True, receiver, token, when, guard))
        self.scripts.setdefault(receiver, []).append(Deed(number, False, sender, token, when))

    def any_deed(self, is_send=None):
        """A script, and one of its deeds."""
        pairs = [(script, each) for script in self.scripts.values() for each in script]
        return self.rng.choice(
            [each for each in pairs if is_send in (None, each[1].is_send)] or pairs
        )

    def manifests(self, damage, count):
        for _ in range(count):
            self.rng.choice(damage)(self)
        drafts = {name: Draft(self.rng, name, script) for name, script in self.scripts.items()}
        for draft in drafts.values():
            for deed, connection in draft.sends:
                drafts[deed.peer].receive(deed, draft.name, connection)
        return [draft.manifest() for draft in drafts.values()]


def tell(plan, leader, others, when):
    plan.add(leader, others[0], when)


def ask(plan, leader, others, when):
    ring(plan, leader, others[:1], when)


def ring(plan, leader, others, when):
    token = plan.fresh_token()
    is_relayed = is_used_up(token) and chance(plan.rng, 0.15)
    for sender, receiver in zip([leader, *others], [*others, leader], strict=True):
        plan.add(sender, receiver, when, token if is_relayed or sender == leader else None)


def gather(plan, leader, others, when):
    """Two senders of one token, or one that sends it twice."""
    token = plan.fresh_token()
    for sender in (others * 2)[:2]:
        plan.add(sender, leader, when, token)


def repeat(plan, leader, others, when):
    gather(plan, others[0], [leader], when)


def either(plan, leader, others, when):
    for each in plan.pair:
        plan.add(leader, others[0] if chance(plan.rng, 0.7) else others[-1], each)


# Here and below, what is listed twice is twice as likely.
PATTERNS = [*[ask] * 4, *[tell, ring] * 2, gather, repeat, either]


# Changes to the scripts that often break a system.


def swap(plan):
    script, deed = plan.any_deed()
    index = script.index(deed)
    script[index - 1], script[index] = deed, script[index - 1]


def send_last(plan):
    script, deed = plan.any_deed(is_send=True)
    script.remove(deed)
    script.append(deed)


def send_perhaps(plan):
    plan.any_deed(is_send=True)[1].is_sure = False


def skip(plan):
    plan.any_deed()[1].may_skip = True


def take_twice(plan):
    script, deed = plan.any_deed(is_send=False)
    script.insert(plan.rng.randint(script.index(deed) + 1, len(script)), replace(deed))


def change_when(plan):
    _, deed = plan.any_deed()
    deed.when = plan.rng.choice([None, AT_WILL, *plan.pair, plan.rng.choice(PRIVATE_PAIRS)[0]])


def add_condition(plan):
    _, deed = plan.any_deed(is_send=True)
    deed.condition = plan.rng.choice([*plan.pair, *plan.rng.choice(SYSTEM_PAIRS)])


def drop(plan):
    script, deed = plan.any_deed()
    script.remove(deed)


def misname_sender(plan):
    script, deed = plan.any_deed(is_send=False)
    others = [name for name, each in plan.scripts.items() if each is not script]
    deed.source = f"loop:{plan.rng.choice(others)}"


# These keep each step's connection as the choreography has it.
DAMAGE = [*[swap, change_when] * 2, send_last, send_perhaps, skip, take_twice]
SYSTEM_DAMAGE = [*DAMAGE, send_last, add_condition, drop, misname_sender]


# From a script to a manifest.


class Draft:
    """A loop in the making. Each shape goes on from the phase `tail`, and returns its own last."""

    def __init__(self, rng, name, script):
        self.rng, self.name = rng, name
        self.phases, self.sends, self.takes = [], [], []
        self.fields = {}
        script = [replace(each) for each in script]
        if script and not script[0].is_send and chance(rng, 0.65):
            self.last = self.serve(script)
        else:
            self.last = self.follow(script, self.add(None))
        if len(self.phases) < 2 or self.last.keys() & {"inputs", "outputs", "effects"}:
            self.last = self.add(self.last)
        self.last["successors"].append(self.phases[0]["id"])

    def add(self, tail):
        phase = {"id": f"p{len(self.phases)}", "kind": "act" if tail else "retrieve"}
        self.phases.append(phase | {"successors": []})
        if tail:
            tail["successors"].append(phase["id"])
        return self.phases[-1]

    def serve(self, script):
        """Its first phase waits, so it needs no route to tell whether that token is to come."""
        when = script[0].when
        if all(each.when == when for each in script):
            script = [replace(each, when=None) for each in script]
        elif when and chance(self.rng, 0.8):
            return self.follow(script, self.add(None))
        count = 2 if script[1:] and not script[1].when and self.can_share(*script[:2]) else 1
        return self.follow(script[count:], self.perform(script[:count], None))

    def follow(self, script, tail):
        groups = [(when, list(deeds)) for when, deeds in groupby(script, lambda each: each.when)]
        while groups:
            when, deeds = groups.pop(0)
            needs_no_route = all(each.is_send and each.condition == when for each in deeds)
            if not when or (needs_no_route and chance(self.rng, 0.7)):
                tail = self.sequence(deeds, tail)
                continue
            is_paired = groups and any({when, groups[0][0]} == set(each) for each in ALL_PAIRS)
            tail = self.route(tail, (when, deeds), groups.pop(0) if is_paired else ("else", []))
        return tail

    def route(self, head, *arms):
        head["kind"] = "route"
        tails = [self.sequence(deeds, head) for _, deeds in arms]
        merge = self.join(tails)
        if arms[0][0] != AT_WILL and chance(self.rng, 0.9):
            guards = zip(head["successors"], (when for when, _ in arms), strict=True)
            head.setdefault("refinements", {})["guards"] = dict(guards)
        return merge

    def join(self, tails):
        merge = self.add(tails[0])
        tails[1]["successors"].append(merge["id"])
        return merge

    def sequence(self, deeds, tail):
        while deeds:
            pair = deeds[:2]
            is_alike = len({each.is_send for each in pair}) == 1
            if len(pair) == 2 and chance(self.rng, 0.3 if is_alike else 0.08):
                tail = self.fork(pair, tail)
            elif chance(self.rng, 0.03):
                tail = self.retry(pair, tail)
            else:
                pair = pair if len(pair) == 2 and self.can_share(*pair) else pair[:1]
                tail = self.perform(pair, tail)
            deeds = deeds[len(pair) :]
        return tail

    def fork(self, deeds, tail):
        head = self.add(tail) if tail["kind"] == "route" else tail
        branches = [self.perform([each], head) for each in deeds]
        for branch in branches:
            branch["parallel"] = True
        return self.join(branches)

    def retry(self, deeds, tail):
        top = len(self.phases)
        for deed in deeds:
            tail = self.perform([deed], tail)
        test = self.add(tail)
        onward = self.add(test)
        test["successors"].append(f"p{top}")
        guards = {f"p{top}": "score < 0.8", onward["id"]: "else"}
        test.update(kind="route", refinements={"guards": guards})
        return onward

    def can_share(self, deed, later):
        """Whether to do both in one phase, which takes before it sends."""
        if deed.is_send == later.is_send:
            return deed.token != later.token and chance(self.rng, 0.25)
        return later.is_send and chance(self.rng, 0.4)

    def perform(self, deeds, tail):
        phase = self.add(tail)
        for deed in deeds:
            if deed.is_send:
                self.send(phase, deed)
            if deed.may_skip:
                phase["on_failure"] = "skip"
        if takes := [each for each in deeds if not each.is_send]:
            self.take(phase, takes)
        return phase

    def send(self, phase, deed):
        is_sure = deed.is_sure and not deed.condition
        part, key = ("outputs", "tokens") if is_sure else ("effects", "may_emit")
        list_in(phase, part, key, deed.token)
        name = f"c{len(self.sends)}"
        self.sends.append((deed, send(phase["id"], deed.token, deed.peer, deed.condition, name)))

    def take(self, phase, deeds):
        style = self.rng.choice(SOURCES)
        for deed in deeds:
            list_in(phase, "inputs", "tokens", deed.token)
            sources = deed.source or style.format(token=deed.token, peer=deed.peer)
            for source in filter(None, sources.split("|")):
                add_source_to(phase, source)
            if chance(self.rng, 0.04):
                list_in(phase, "refinements", "optional_inputs", deed.token)
        if chance(self.rng, 0.12):
            phase["timeout_ms"] = 1000
        is_bare = phase["inputs"].get("from") == f"signal:{deeds[0].token}" and not deeds[1:]
        if is_bare and chance(self.rng, 0.06):
            del phase["inputs"]["tokens"]
        else:
            self.takes += [(deed, phase["id"]) for deed in deeds]

    def receive(self, sent, sender, connection):
        """Perhaps address a peer's connection to a phase, or let it start this loop."""
        takes = [(deed, name) for deed, name in self.takes if deed.token == sent.token]
        meant = [name for deed, name in takes if deed.step == sent.step and not deed.source]
        if meant and chance(self.rng, 0.3):
            others = [name for _, name in takes]
            connection["to_phase"] = self.rng.choice(meant if chance(self.rng, 0.8) else others)
        if self.phases[0]["id"] in meant and chance(self.rng, 0.25):
            params = {"from_loop": sender, "from_phase": connection["emit_phase"]}
            params["token"] = sent.token
            self.fields["cadence"] = {"type": "cross_loop_signal", "params": params}

    def manifest(self):
        connections = [connection for _, connection in self.sends]
        closure = f"{self.last['id']} {self.phases[0]['id']}"
        fields = {"name": self.name, "closure": closure, "connections": connections, **self.fields}
        return loop(*self.phases, **fields)


ALL_PAIRS = [*SYSTEM_PAIRS, *GUARD_PAIRS]
SOURCES = [
    *["signal:{token}"] * 9,
    *["loop:{peer}"] * 6,
    *[""] * 4,
    "signal:{token}|loop:{peer}",
    "signal:{token}|external",
    "external",
]


def list_in(phase, part, key, item):
    items = phase.setdefault(part, {}).setdefault(key, [])
    if item not in items:
        items.append(item)


def add_source_to(phase, source):
    inputs = phase.setdefault("inputs", {})
    sources = [*filter(None, inputs.get("from", "").split("|")), source]
    inputs["from"] = "|".join(dict.fromkeys(sources))


# Edits for a new version. One that finds nothing to change does nothing.


def tokens_of(phase):
    return phase.get("inputs", {}).get("tokens", [])


def guards_of(phase):
    return phase.get("refinements", {}).get("guards", {})


def one_of(rng, items):
    """A list of one of them, or an empty one."""
    return rng.sample(items, min(1, len(items)))


def a_taker(rng, manifest):
    return one_of(rng, [each for each in manifest["phases"] if tokens_of(each)])


def any_comparison(rng):
    return rng.choice(rng.choice([*PAIRS["kappa"], *PRIVATE_PAIRS]))


def any_edge(rng, manifest):
    """Two phases of which one leads to the other within a run."""
    phases = {each["id"]: each for each in manifest["phases"]}
    edges = [(each, phases[name]) for each in phases.values() for name in each["successors"]]
    return rng.choice([each for each in edges if each[1]["id"] != manifest["closure"]["to_phase"]])


def redirect(phase, names):
    phase["successors"] = [names.get(each, each) for each in phase["successors"]]
    if guards := guards_of(phase):
        phase["refinements"]["guards"] = {names.get(name, name): guards[name] for name in guards}


def add_phase(rng, manifest, peers):
    before, after = any_edge(rng, manifest)
    phase = {"id": f"p{len(manifest['phases'])}", "kind": "act", "successors": [after["id"]]}
    if after.pop("parallel", False):
        phase["parallel"] = True
    redirect(before, {after["id"]: phase["id"]})
    manifest["phases"].insert(manifest["phases"].index(after), phase)
    return phase


def add_wait(rng, manifest, peers):
    peer = rng.choice(peers)
    sent = [each["token"] for each in peer["connections"] if each["to_loop"] == manifest["loop_id"]]
    token = rng.choice(sent if sent and chance(rng, 0.6) else NAMES)
    source = rng.choice([f"signal:{token}", f"loop:{peer['loop_id']}", "external"])
    add_phase(rng, manifest, peers)["inputs"] = {"from": source, "tokens": [token]}


def add_send(rng, manifest, peers):
    taken = [
        (peer, token) for peer in peers for each in peer["phases"] for token in tokens_of(each)
    ]
    for peer, token in one_of(rng, taken):
        phase, connections = add_phase(rng, manifest, peers), manifest["connections"]
        phase["outputs"] = {"tokens": [token]}
        connections.append(send(phase["id"], token, peer["loop_id"], name=f"c{len(connections)}"))


def add_exit(rng, manifest, peers):
    route = add_phase(rng, manifest, peers)
    stop = {"id": f"p{len(manifest['phases'])}", "kind": "act", "successors": []}
    manifest["phases"].append(stop)
    route["kind"] = "route"
    if chance(rng, 0.5):
        guards = {stop["id"]: any_comparison(rng), route["successors"][0]: "else"}
        route["refinements"] = {"guards": guards}
    route["successors"].append(stop["id"])


def swap_phases(rng, manifest, peers):
    """Two neighbours change places in the graph, and each keeps its inputs and outputs."""
    one, other = any_edge(rng, manifest)
    names = {one["id"]: other["id"], other["id"]: one["id"]}
    places = [
        (each["kind"], each["successors"], each.pop("parallel", False), guards_of(each))
        for each in (other, one)
    ]
    for phase, (kind, successors, is_parallel, guards) in zip((one, other), places, strict=True):
        phase.update(kind=kind, successors=successors, **{"parallel": True} if is_parallel else {})
        phase.get("refinements", {}).pop("guards", None)
        if guards:
            phase.setdefault("refinements", {})["guards"] = guards
    for phase in manifest["phases"]:
        redirect(phase, names)
    manifest["closure"] = {key: names.get(name, name) for key, name in manifest["closure"].items()}


def shuffle_list(rng, manifest, peers):
    rng.shuffle(manifest["phases"])


def change_condition(rng, manifest, peers):
    for connection in one_of(rng, manifest["connections"]):
        old = connection.pop("emit_condition", None)
        if old and chance(rng, 0.5):
            connection["emit_condition"] = f"{old} || {any_comparison(rng)}"
        elif not old:
            connection["emit_condition"] = any_comparison(rng)
            [phase] = [
                each for each in manifest["phases"] if each["id"] == connection["emit_phase"]
            ]
            emitted = phase.get("outputs", {}).get("tokens", [])
            if connection["token"] in emitted and chance(rng, 0.7):
                emitted.remove(connection["token"])
                list_in(phase, "effects", "may_emit", connection["token"])


def add_source(rng, manifest, peers):
    for phase in a_taker(rng, manifest):
        signal, peer = f"signal:{rng.choice(tokens_of(phase))}", rng.choice(peers)["loop_id"]
        add_source_to(phase, rng.choice(["external", signal, f"loop:{peer}"]))


def make_optional(rng, manifest, peers):
    for phase in a_taker(rng, manifest):
        list_in(phase, "refinements", "optional_inputs", rng.choice(tokens_of(phase)))


def toggle(rng, phases, key, value):
    """Drop the key as often as add it, although few phases have it."""
    having = [each for each in phases if key in each]
    for phase in one_of(rng, having if having and chance(rng, 0.5) else phases):
        if phase.pop(key, None) is None:
            phase[key] = value


def toggle_timeout(rng, manifest, peers):
    toggle(rng, [each for each in manifest["phases"] if "inputs" in each], "timeout_ms", 1000)


def toggle_skip(rng, manifest, peers):
    toggle(rng, manifest["phases"], "on_failure", "skip")


def toggle_parallel(rng, manifest, peers):
    toggle(rng, manifest["phases"], "parallel", True)


def move_to_phase(rng, manifest, peers):
    for connection in one_of(rng, manifest["connections"]):
        [peer] = [each for each in peers if each["loop_id"] == connection["to_loop"]]
        takers = [each["id"] for each in peer["phases"] if connection["token"] in tokens_of(each)]
        old = connection.pop("to_phase", None)
        for name in one_of(rng, [each for each in takers if each != old]):
            connection["to_phase"] = name


def add_edge(rng, manifest, peers):
    phase, target = rng.sample(manifest["phases"], 2)
    if target["id"] not in phase["successors"]:
        phase["successors"].append(target["id"])


EDITS = [
    *[add_wait, add_send, add_exit, swap_phases, change_condition] * 2,
    add_phase,
    shuffle_list,
    add_source,
    make_optional,
    toggle_timeout,
    toggle_skip,
    toggle_parallel,
    move_to_phase,
    add_edge,
]
