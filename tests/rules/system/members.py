"""One loop among others: what arrives where, what it waits for, and the moves that it can make."""

from collections import namedtuple
from functools import cache

from tests.rules.loop.simulator import (
    OVERUSE,
    Books,
    Choices,
    Flow,
    Graph,
    holds,
    linearity,
    reach,
)

# `step` is the step of a choreography that the message stands for, until it is taken.
Message = namedtuple("Message", "sender receiver token to_phase step", defaults=[None])
# A `phase` of None is the cadence, which waits for the token that starts the loop.
Wait = namedtuple("Wait", "phase token")
# `hand` has a sorted entry for each token that the run has emitted, or was started with.
Place = namedtuple("Place", "stage control hand")
Move = namedtuple("Move", "place inbox sent")

UNTRIGGERED, IDLE, BEGUN = "untriggered", "idle", "begun"
DONE = Place("done", None, ())

# A supply is a set of messages that come as often as they are needed. This one has them all.
EVERYTHING = None
NOTHING = frozenset()


def members_of(manifests):
    messages = [
        message_of(manifest["loop_id"], connection)
        for manifest in manifests
        for connection in manifest.get("connections", [])
    ]
    checked = {manifest["loop_id"] for manifest in manifests}
    return [
        Member(each, messages, checked, named_by_cadence(each, manifests)) for each in manifests
    ]


def named_by_cadence(manifest, manifests):
    named = manifest["cadence"].get("params", {})
    return {
        message_of(sender["loop_id"], each)
        for sender in manifests
        for each in sender.get("connections", [])
        if (sender["loop_id"], each["emit_phase"])
        == (named.get("from_loop"), named.get("from_phase"))
    }


def message_of(sender, connection):
    return Message(sender, connection["to_loop"], connection["token"], connection.get("to_phase"))


def is_used_up(token):
    return linearity(token) in OVERUSE


def sources_of(phase, kind):
    return [each.removeprefix(kind) for each in phase.sources if each.startswith(kind)]


def has_other_source(phase):
    return not all(each.startswith(("signal:", "loop:")) for each in phase.sources)


def named_senders(phase, token):
    is_open = has_other_source(phase) or token in sources_of(phase, "signal:")
    return [] if is_open else sources_of(phase, "loop:")


def inputs_of(phase):
    signals = sources_of(phase, "signal:")
    return phase.takes or (signals if len(signals) == 1 else [])


def without(items, item):
    index = items.index(item)
    return items[:index] + items[index + 1 :]


def delivered(inbox, message):
    """Only the messages of one sender and token keep their order."""
    if message in inbox and not is_used_up(message.token):
        return inbox
    return tuple(sorted((*inbox, message), key=lambda each: (each.sender, each.token)))


def after_taking(inbox, message):
    rest = without(inbox, message)
    return rest if is_used_up(message.token) else delivered(rest, message._replace(step=None))


class Member(Books):
    """The books of a loop, in which the connections of other loops make tokens arrive too."""

    def __init__(self, manifest, messages, checked, named_by_cadence):
        graph = Graph(manifest)
        super().__init__(graph, Flow(graph, Choices(graph)))
        self.id, self.checked = manifest["loop_id"], checked
        self.named_by_cadence = named_by_cadence
        self.incoming = [each for each in messages if each.receiver == self.id]
        self.timed = {each["id"] for each in manifest["phases"] if "timeout_ms" in each}
        stage = UNTRIGGERED if graph.trigger else IDLE
        self.starts = [Place(stage, control, ()) for control in self.flow.starts]
        for name in ("is_for", "is_awaited", "moves", "unanswered", "could_send", "has_room"):
            setattr(self, name, cache(getattr(self, name)))

    def own_faults(self):
        return {*self.graph.faults(), *self.flow.faults(), *self.faults()}

    # Wiring.

    def arrives(self, phase, token):
        addressed = [each.to_phase for each in self.incoming if each.token == token]
        if len(addressed) == 1 and self.takes_another(phase.id) and token == self.graph.trigger:
            addressed = []
        return (
            super().arrives(phase, token)
            or phase.id in addressed
            or (None in addressed and (token in phase.optional_inputs or not self.emitters[token]))
        )

    def takes_another(self, name):
        """Whether this phase takes the cadence's token after another has used up the first."""
        token, after = self.graph.trigger, self.graph.after
        if name not in self.takers.get(token, ()) or not is_used_up(token):
            return False
        return any(
            name in after([each]) and each not in after([name]) for each in self.takers[token]
        )

    def is_for(self, message, wait):
        """Whether this phase, or the cadence, could take the message."""
        if message.receiver != self.id or message.token != wait.token:
            return False
        if wait.phase is None:
            is_named = message._replace(step=None) in self.named_by_cadence
            return is_named or not self.takes_another(message.to_phase)
        if message.to_phase:
            return message.to_phase == wait.phase
        phase = self.graph.phases[wait.phase]
        named = named_senders(phase, wait.token)
        return self.arrives(phase, wait.token) and (not named or message.sender in named)

    def is_awaited(self, wait):
        if wait.phase is None:
            return True
        phase = self.graph.phases[wait.phase]
        is_optional = has_other_source(phase) or wait.token in phase.optional_inputs
        return self.arrives(phase, wait.token) and not is_optional

    def comes_from_outside(self, wait):
        if wait.phase and (named := named_senders(self.graph.phases[wait.phase], wait.token)):
            return not self.checked.issuperset(named)
        return all(each.token != wait.token for each in self.incoming)

    def inputs(self, name):
        """All that a phase, or the cadence, takes, whether it waits or not."""
        tokens = inputs_of(self.graph.phases[name]) if name else [self.graph.trigger]
        return [Wait(name, token) for token in tokens if token]

    def takers_of(self, message):
        names = [None, *self.graph.phases]
        return [each for name in names for each in self.inputs(name) if self.is_for(message, each)]

    def has_room(self, inbox):
        """Only a cycle sends more than this, and a round less would still feed every taker."""
        return all(
            sum(each.token == message.token for each in inbox)
            <= sum(each.token == message.token for each in self.incoming)
            + len(self.takers_of(message))
            for message in inbox
        )

    # Moves.

    def takings(self, wait, hand, inbox, supply):
        """Each hand and inbox that taking one token can leave. There are none while it waits."""
        if wait.token in hand and is_used_up(wait.token):
            return [(without(hand, wait.token), inbox)]
        if wait.token in hand and wait.token == self.graph.trigger:
            return [(hand, inbox)]
        offered = [each for each in inbox if self.is_for(each, wait)]
        if not is_used_up(wait.token):
            # To take one again changes nothing, so a step that is still to be taken comes first.
            offered = [each for each in offered if each.step is not None] or offered
        else:
            offered = [each for each in offered if each.to_phase] or offered
        oldest = {each.sender: each for each in reversed(offered)}
        ways = [(hand, after_taking(inbox, each)) for each in oldest.values()]
        if supply is EVERYTHING or any(self.is_for(each, wait) for each in supply):
            return [*ways, (hand, inbox)]
        goes_on = wait.token in hand or not self.is_awaited(wait) or self.comes_from_outside(wait)
        return ways or ([(hand, inbox)] if goes_on else [])

    def feedings(self, name, hand, inbox, supply):
        ways = [(hand, inbox)]
        for wait in self.inputs(name):
            ways = [after for way in ways for after in self.takings(wait, *way, supply)]
        return ways

    def holding(self, hand, tokens):
        for token in tokens:
            if self.takers[token] and (is_used_up(token) or token not in hand):
                hand = tuple(sorted((*hand, token)))
        return hand

    def moves(self, place, inbox, supply=NOTHING):
        if place == DONE:
            return []
        if place.stage == UNTRIGGERED:
            started = Place(IDLE, place.control, self.holding((), [self.graph.trigger]))
            return [Move(started, left, ()) for _, left in self.feedings(None, (), inbox, supply)]
        steps = self.flow.steps[place.control]
        return [move for step in steps for move in self.moves_by(step, place, inbox, supply)]

    def moves_by(self, step, place, inbox, supply):
        def onward(hand):
            return Place(BEGUN, step.after, hand) if step.after.marking else DONE

        phase = self.graph.phases[step.phase]
        feedings = self.feedings(step.phase, place.hand, inbox, supply)
        for emission in self.emissions(place.control, step):
            sent = tuple(
                message_of(self.id, each)
                for each in phase.connections
                if each["token"] in dict(emission)
                and holds(each.get("emit_condition"), place.control.valuation)
            )
            kept = [token for token, sends in emission if not (sends and is_used_up(token))]
            for hand, left in feedings:
                yield Move(onward(self.holding(hand, kept)), left, sent)
        # A phase that is still waiting has not run, so it can have failed only by its timeout.
        gives_up = phase.id in self.timed and phase.id not in self.graph.starts
        if (feedings or gives_up) and phase.on_failure == "skip":
            yield Move(onward(place.hand), inbox, ())

    def due(self, place):
        """The inputs of the phases whose turn it is."""
        if place == DONE:
            return []
        names = {step.phase for step in self.flow.steps[place.control]}
        names = [None] if place.stage == UNTRIGGERED else names
        return [each for name in names for each in self.inputs(name)]

    def unanswered(self, place, inbox):
        due = self.due(place)
        return [each for each in due if not self.takings(each, place.hand, inbox, NOTHING)]

    def could_send(self, place, inbox, supply):
        """The messages of the rest of this run, and of any number of further runs."""
        sent = set()

        def onward(state):
            place, inbox = state
            times_out = any(each.phase in self.timed for each in self.unanswered(*state))
            if times_out or place == DONE:
                yield from ((start, inbox) for start in self.starts)
            for move in self.moves(place, inbox, supply):
                sent.update(move.sent)
                if self.is_within_bound(move.place.hand):
                    yield move.place, move.inbox

        # A run that has not begun is not yet bound to a valuation.
        controls = [place.control] if place.stage in (BEGUN, DONE.stage) else self.flow.starts
        reach([(place._replace(control=each), inbox) for each in controls], onward)
        return frozenset(sent)

    def needs(self):
        """The waits that some run comes to with no such token at hand, and only peers can meet."""

        def onward(place):
            places = (move.place for move in self.moves(place, (), EVERYTHING))
            return [each for each in places if self.is_within_bound(each.hand)]

        return {wait for place in reach(self.starts, onward) for wait in self.unanswered(place, ())}
