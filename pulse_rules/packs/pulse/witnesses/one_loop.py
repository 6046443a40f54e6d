"""Spells the run of a counterexample as a trace, with the valuation that it has.

A proof follows one token, and stops at the fault. Here the run is taken on to its end, and the
loop's other tokens are filled in, so that an audit finds nothing wrong but that fault.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import count, groupby
from typing import Any, NamedTuple

from ....analysis.evidence import Entry
from ....datalog.model import Model
from ....datalog.proofs import Fact, Proofs
from .trails import premises

_Event = dict[str, object]

_TRACE_ID = "counterexample"
_TESTS_OF_TOKENS = ("T16", "T17", "T18")

_READ = (
    *("followed", "loop_valuation", "local_values", "step_of", "starting_token"),
    *("cadence_param", "handling", "outlet", "addressee"),
)


class _Move(NamedTuple):
    """One step of the run. `takes` and `gives` are known only for the token that was followed."""

    phase: str
    valuation: int = -1
    case: int = -1
    choice: str = ""
    takes: str | None = None
    gives: str | None = None


class _Run(NamedTuple):
    manifest: int
    token: str
    start: str
    moves: list[_Move]
    marking: str
    valuation: int
    """The state in which it stops."""


def witnesses_of(
    findings: Mapping[Fact, str], proofs: Proofs, model: Model, entries: Mapping[int, Entry]
) -> dict[Fact, dict[str, object]]:
    """`findings` gives the test of each."""
    runs = {fact: _run_of(fact, proofs) for fact in findings}
    tables = _Tables(model, {run.manifest for run in runs.values()})
    witnesses: dict[Fact, dict[str, object]] = {}
    for fact, run in runs.items():
        values = tables.values_along(run)
        witnesses[fact] = {"valuation": values} if values else {}
        if findings[fact] in _TESTS_OF_TOKENS:
            rest = list(_both_branches(fact, proofs)) or tables.moves_to_end(run)
            replay = _Replay(tables, run, entries[run.manifest])
            witnesses[fact]["events"] = list(
                replay.events([*run.moves, *rest] or [_Move(run.start)])
            )
    return witnesses


def _run_of(fact: Fact, proofs: Proofs) -> _Run:
    first: Any
    steps: list[Any] = [each.row for each in premises(fact, proofs, "transition")][::-1]
    *_, (_, first) = premises(fact, proofs, "state")
    manifest, token, start, valuation = first[:4]
    moves = [_Move(row[4], row[3], *row[5:9]) for row in steps]
    return _Run(manifest, token, start, moves, *(steps[-1][9:] if steps else (start, valuation)))


def _both_branches(fact: Fact, proofs: Proofs) -> Iterator[_Move]:
    """For a split that does not say whether one branch runs or all: the run in which two do."""
    for taker in premises(fact, proofs, "first_taker"):
        if taker in proofs.steps and len(set(premises(fact, proofs, "first_taker"))) > 1:
            *on_the_way, last = map(str, proofs.trail(taker))
            yield from map(_Move, on_the_way)
            yield _Move(last, takes="needs", gives="nothing")


class _Tables:
    """What the rules derived of these manifests."""

    def __init__(self, model: Model, manifests: Iterable[int]) -> None:
        with model.side_by_side() as each:
            about = partial(model.rows_about, numbers=sorted(manifests))
            rows: dict[str, list[Any]] = dict(zip(_READ, each(about, _READ), strict=True))
        self._focus = {row[:2]: row[2] for row in rows["followed"]}
        self._valuations = {row[:2]: row[2] for row in rows["loop_valuation"]}
        self._locals = {row[:3]: row[3] for row in rows["local_values"]}
        self._steps: dict[object, list[tuple[_Move, tuple[str, int]]]] = defaultdict(list)
        for m, focus, marking, valuation, phase, case, choice, *after in rows["step_of"]:
            move = _Move(phase, valuation, case, choice)
            self._steps[m, focus, marking, valuation].append((move, tuple(after)))
        tokens = {token for token, _ in model.rows("linearity")}
        self.starting_tokens = {row[:2]: row[2] for row in rows["starting_token"]}
        self.cadence = {(row[0], row[2]): row[3] for row in rows["cadence_param"] if not row[1]}
        self.handling: dict[object, dict[str, list[tuple[str, str]]]] = defaultdict(dict)
        for m, token, phase, case, choice, *deeds in rows["handling"]:
            if token in tokens:
                self.handling[m, phase, case, choice].setdefault(token, []).append(tuple(deeds))
        self.addressees: dict[object, list[str]] = defaultdict(list)
        self.has_outlets = {row[:3] for row in rows["outlet"]}
        for m, token, phase, case, index, to_loop in rows["addressee"]:
            # A trigger is no second use beside a connection.
            self.addressees[m, token, phase, case, index < 0].append(to_loop)

    def moves_to_end(self, run: _Run) -> list[_Move]:
        """A shortest way on from where the run stops. There are none if it can never end."""
        graph = run.manifest, self._focus[run.manifest, run.token]
        ways: dict[tuple[str, int], tuple[_Move, tuple[str, int]] | None]
        ways = {(run.marking, run.valuation): None}
        waiting = deque(ways)
        while waiting and (state := waiting.popleft())[0]:
            for move, after in self._steps[*graph, *state]:
                if after not in ways:
                    ways[after] = move, state
                    waiting.append(after)
        moves, way = [], None if state[0] else ways[state]
        while way:
            moves.append(way[0])
            way = ways[way[1]]
        return moves[::-1]

    def values_along(self, run: _Run) -> str:
        """A run has a new valuation each time that it goes round a cycle."""
        rounds = []
        for valuation, moves in groupby(run.moves, key=lambda move: move.valuation):
            local = (self._locals.get((run.manifest, move.phase, move.case)) for move in moves)
            parts = (self._valuations.get((run.manifest, valuation)), *local)
            rounds.append(", ".join(dict.fromkeys(filter(None, parts))))
        return "; then ".join(filter(None, rounds))


class _Replay:
    def __init__(self, tables: _Tables, run: _Run, loop: Entry) -> None:
        self._tables, self._run, self._loop = tables, run, loop
        self._at_hand: dict[str, deque[str]] = defaultdict(deque)
        self._last_used: dict[str, str] = {}
        self._ids = (f"k{number}" for number in count(1))

    def events(self, moves: Sequence[_Move]) -> Iterator[_Event]:
        yield from self._starting_event()
        for index, move in enumerate(moves):
            event: _Event = {"trace_id": _TRACE_ID, "loop_id": self._loop.id}
            event |= {"version": self._loop.version, "phase_id": move.phase}
            if move.takes == "skipped":
                yield event | {"status": "error"}
                continue
            deeds = self._deeds(move, moves[index + 1 :])
            consumed = [
                use for token, (takes, _) in deeds.items() for use in self._take(token, takes)
            ]
            emitted = [
                self._give(k, move, gives) for k, (_, gives) in deeds.items() if gives != "nothing"
            ]
            yield event | {key: v for key, v in (("consumed", consumed), ("emitted", emitted)) if v}

    def _starting_event(self) -> Iterator[_Event]:
        """That of the loop which sends the token that starts this one."""
        m, tables = self._run.manifest, self._tables
        if (token := tables.starting_tokens.get((m, self._run.start))) is not None:
            self._at_hand[token].append(name := next(self._ids))
            yield {
                "trace_id": _TRACE_ID,
                "loop_id": "outside",
                "phase_id": tables.cadence.get((m, "from_phase")) or "send",
                "emitted": [{"token": token, "id": name, "sent_to": [self._loop.id]}],
            }

    def _deeds(self, move: _Move, later: Sequence[_Move]) -> dict[str, tuple[str, str]]:
        """What the step takes and gives. Where it is free, it emits what a later step takes."""
        deeds = {}
        for token, ways in self._ways(move).items():
            is_wanted = any(w[0] != "nothing" for m in later for w in self._ways(m).get(token, ()))
            deeds[token] = max(ways, key=lambda way: (way[1] != "nothing") == is_wanted)
        if move.takes is not None and move.gives is not None:
            deeds[self._run.token] = move.takes, move.gives
        return deeds

    def _ways(self, move: _Move) -> Mapping[str, list[tuple[str, str]]]:
        return self._tables.handling.get(
            (self._run.manifest, move.phase, move.case, move.choice), {}
        )

    def _take(self, token: str, takes: str) -> Iterator[dict[str, str]]:
        if takes == "nothing" or (takes == "may" and not self._at_hand[token]):
            return
        if self._at_hand[token]:
            self._last_used[token] = self._at_hand[token].popleft()
        elif takes == "waits" or token not in self._last_used:
            self._last_used[token] = next(self._ids)
        yield {"token": token, "id": self._last_used[token]}

    def _give(self, token: str, move: _Move, gives: str) -> dict[str, object]:
        tables, key, name = self._tables, (self._run.manifest, token, move.phase), next(self._ids)
        if gives == "keeps":
            self._at_hand[token].append(name)
        elif not self._at_hand[token]:
            self._last_used[token] = name
        sent = (
            tables.addressees[*key, move.case, False]
            or tables.addressees[*key, move.case, True][:1]
        )
        return {
            "token": token,
            "id": name,
            **({"sent_to": sent} if key in tables.has_outlets else {}),
        }
