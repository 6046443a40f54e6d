"""Puts events whose times tie into an order that their loop allows, if there is one.

This only proposes an order, from the steps that the rules derived. The rules then judge it as they
would any other. The order in which events were read is tried first.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple, TypeAlias

from ....datalog.model import Model
from ....json_text import encode
from .scripts import script

MOST_TIED = 256
_TRIES, _TRIES_AN_EVENT = 20_000, 50
_NOTE_UNSETTLED = """
INSERT INTO untried_ties SELECT trace FROM tied_trace WHERE list_contains($1::BIGINT[], shape)
"""

_Phases: TypeAlias = frozenset[str]
_NONE: _Phases = frozenset()


class _Event(NamedTuple):
    position: int
    tick: int
    """Alike for events that tie."""
    activity: int
    gives: frozenset[int]
    takes: frozenset[int]
    """Tokens that are emitted within its tick."""


class _Step(NamedTuple):
    phase: str
    blockers: _Phases
    may_begin: bool
    may_straggle: bool
    leaves: Sequence[tuple[_Phases, _Phases]]
    """Each marking that it may leave, with what has then failed for good."""
    max_retries: int | None
    """Only for a failure that is retried."""


class _State(NamedTuple):
    tick: int
    waiting: tuple[int, ...]
    """Those events of the tick that have no place yet."""
    marked: _Phases | None
    """None where any event may come next."""
    failed: _Phases
    retried: tuple[str, ...] = ()
    """A phase is here once for each time that it has failed since it last succeeded."""


def settle_ties(model: Model) -> None:
    """Call it before anything has read the order of events."""
    store = model.store
    if not store.run("SELECT 1 FROM sequenced WHERE is_tied LIMIT 1"):
        return
    steps, moves, unsettled = _steps_of(model), [], []
    for shape, rows in store.run(script("tied_traces")):
        events = [
            _Event._make((*row, frozenset(gives), frozenset(takes))) for row, gives, takes in rows
        ]
        search = _Search(events, steps)
        moves += [(shape, old, new) for new, old in enumerate(search.order(), 1) if old != new]
        unsettled += [shape] * search.gave_up
    if moves:
        store.run("SET VARIABLE moves = $1::JSON::BIGINT[][]", (), [encode(moves).decode()])
        store.run(script("reorder"))
    store.run(_NOTE_UNSETTLED, (), [unsettled])


def _steps_of(model: Model) -> dict[int, _Step]:
    """By activity."""

    def rows(relation: str) -> list[Any]:
        return model.rows(relation)

    choices: dict[object, list[_Phases]] = defaultdict(list)
    for m, phase, _, marked in rows("passes_to"):
        choices[m, phase].append(frozenset(marked))
    blockers = {(m, phase): frozenset(others) for m, phase, others in rows("blockers")}
    limits = {(m, phase): most for m, phase, most in rows("max_retries")}
    outcomes, entries = dict(rows("outcome")), set(rows("entry"))
    repeating, steps = set(rows("repeating")), {}
    for activity, m, phase in rows("traced"):
        own, repeats = frozenset({phase}), (activity,) in repeating
        leaves = [(own, _NONE)] * (outcomes[activity] == "retry" or repeats)
        if outcomes[activity] == "done":
            leaves += [(marked, _NONE) for marked in choices[m, phase]]
        else:
            leaves.append((own, own))
        most = limits.get((m, phase)) if outcomes[activity] == "retry" and not repeats else None
        may_begin = (m, phase) in entries
        steps[activity] = _Step(phase, blockers[m, phase], may_begin, repeats, leaves, most)
    return steps


class _Search:
    """Depth first. Where no order goes further, it keeps the longest and starts afresh there."""

    def __init__(self, events: Sequence[_Event], steps: dict[int, _Step]) -> None:
        self._events, self._steps = events, steps
        ticks = groupby(range(len(events)), key=lambda index: events[index].tick)
        self._ticks = [*(tuple(members) for _, members in ticks), ()]
        self._tries_left = _TRIES + _TRIES_AN_EVENT * len(events)
        self._passes_tokens = any(each.takes for each in events)
        self.gave_up = any(len(tick) > MOST_TIED for tick in self._ticks)

    def order(self) -> list[int]:
        """The old positions, in their new order."""
        state, placed = _State(0, self._ticks[0], _NONE, _NONE), list[int]()
        while state.waiting and not self.gave_up:
            attempts = [self._longest(state, minds_tokens=True)]
            if not _is_over(attempts[0][1]) and self._passes_tokens:
                attempts.append(self._longest(state, minds_tokens=False))
            order, end = max(attempts, key=lambda attempt: _merit(*attempt))
            placed += order
            state = end._replace(marked=None, failed=_NONE, retried=())
        rest = sorted(set(range(len(self._events))).difference(placed))
        return [self._events[index].position for index in (*placed, *rest)]

    def _longest(self, start: _State, *, minds_tokens: bool) -> tuple[list[int], _State]:
        reached_by: dict[_State, tuple[_State, int] | None] = {start: None}
        best, best_merit, path = start, (0, False), [(start, self._after(start, minds_tokens))]
        while path and not best_merit[1]:
            self._tries_left -= 1
            if self._tries_left < 0:
                self.gave_up = True
                break
            state, onward = path[-1]
            if (move := next((m for m in onward if m[1] not in reached_by), None)) is None:
                path.pop()
                continue
            index, after = move
            reached_by[after] = state, index
            if (merit := (len(path), _is_over(after))) > best_merit:
                best, best_merit = after, merit
            path.append((after, self._after(after, minds_tokens)))
        order, link = [], reached_by[best]
        while link:
            order.append(link[1])
            link = reached_by[link[0]]
        return order[::-1], best

    def _after(self, state: _State, minds_tokens: bool) -> Iterator[tuple[int, _State]]:
        tried = set()
        for index in state.waiting:
            event = self._events[index]
            minds = minds_tokens and event.takes
            if event[2:] in tried or (minds and self._lacks_token(index, state)):
                continue
            tried.add(event[2:])
            tick, waiting = state.tick, tuple(each for each in state.waiting if each != index)
            if not waiting:
                tick, waiting = tick + 1, self._ticks[tick + 1]
            step, retried = _counted(self._steps.get(event.activity), state.retried)
            for marked, failed in _played(step, state):
                yield index, _State(tick, waiting, marked, failed, retried)

    def _lacks_token(self, index: int, state: _State) -> bool:
        """It takes one that a waiting event emits, and those placed have left none over."""
        tick = [each for each in self._ticks[state.tick] if each != index]
        placed = [self._events[each] for each in tick if each not in state.waiting]
        to_come = [self._events[each] for each in tick if each in state.waiting]
        return any(
            any(token in each.gives for each in to_come)
            and sum((token in each.gives) - (token in each.takes) for each in placed) <= 0
            for token in self._events[index].takes
        )


def _counted(step: _Step | None, retried: tuple[str, ...]) -> tuple[_Step | None, tuple[str, ...]]:
    """A failure with a retry left must be retried, and one with none ends the run."""
    if step is None:
        return None, ()
    others = tuple(phase for phase in retried if phase != step.phase)
    if step.max_retries is None:
        return step, others
    if len(retried) - len(others) >= step.max_retries:
        return step._replace(leaves=step.leaves[1:]), (*others, step.phase)
    return step._replace(leaves=step.leaves[:1]), tuple(sorted((*retried, step.phase)))


def _played(step: _Step | None, state: _State) -> Iterator[tuple[_Phases | None, _Phases]]:
    """A step is None for an event that has no place in a graph."""
    marked, failed = state.marked, state.failed
    if step is None:
        yield None, _NONE
        return
    if marked and step.phase in marked - failed and marked.isdisjoint(step.blockers):
        yield from ((marked - {step.phase} | more, failed | fails) for more, fails in step.leaves)
    if step.may_straggle and step.phase in failed:
        yield marked, failed
    # To begin again at the phase that has just spent its retries would be one retry too many.
    is_spent = step.phase in failed and step.phase in state.retried
    if marked is None or (step.may_begin and not is_spent and (failed or not marked)):
        yield from step.leaves
        if not step.leaves:
            yield None, _NONE


def _is_over(state: _State) -> bool:
    return not state.waiting and bool(state.failed or not state.marked)


def _merit(order: Sequence[int], end: _State) -> tuple[int, bool]:
    return len(order), _is_over(end)
