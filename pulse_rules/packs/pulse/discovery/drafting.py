"""Writes a sketch out as a manifest, with a neutral value for all that the sketch cannot know."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ....analysis.wording import listing
from .naming import phase_ids_for, snake_case, unused
from .sketch import PhaseSketch, Sketch

UNKNOWN_RECEIVER = "unknown.receiver"

# As in the manifest schema.
_OPERATION = re.compile(r"(memory|policy|audit|auth|transport|time)\.[A-Za-z_][A-Za-z0-9_-]*")
_VENDOR_TOKEN = re.compile(
    r"(?!(pulse|opensentience|os)\.)([a-z0-9]+\.v[0-9]+\.[A-Z][a-zA-Z0-9]+"
    r"|[a-z][a-z0-9_]*\.v[0-9]+\.[A-Z][A-Za-z0-9]*)"
)
_REQUIRED_SLOTS = ("memory", "policy", "audit", "auth")
_MOST_CASES = 6


class Draft(NamedTuple):
    manifest: dict[str, Any]
    assumptions: list[str]


def draft(sketch: Sketch, known_tokens: Sequence[str]) -> Draft:
    return _Drafter(sketch, known_tokens).draft()


class _Drafter:
    def __init__(self, sketch: Sketch, known_tokens: Sequence[str]) -> None:
        self._sketch, self._known_tokens = sketch, known_tokens
        self._assumptions = [
            "each phase's `kind` is `custom`, the cadence is `manual`, and no invariant is claimed",
            *sketch.assumptions,
        ]
        self._phases = {name: sketch.phases[name] for name in sketch.in_order()}
        if len(self._phases) == 1:
            self._add_second_phase()
        self._ids = phase_ids_for(self._phases)
        self._places = {name: place for place, name in enumerate(self._phases)}
        forks = (p for p in self._phases.values() if any(len(each) > 1 for each in p.branches))
        self._parallel = {name for phase in forks for name in phase.successors}
        self._first = next(iter(self._phases))
        self._last = max(reversed(self._phases), key=lambda name: self._phases[name].ends)

    def draft(self) -> Draft:
        manifest = {
            "pulse_protocol_version": "0.2",
            "loop_id": self._sketch.loop_id,
            "version": self._sketch.version,
            "phases": [self._phase(name, phase) for name, phase in self._phases.items()],
            "closure": {"from_phase": self._ids[self._last], "to_phase": self._ids[self._first]},
            "cadence": {"type": "manual"},
            "substrates": self._substrates(),
            "invariants": {},
            **_filled(connections=list(self._connections())),
        }
        return Draft(manifest, list(dict.fromkeys(self._assumptions)))

    def _add_second_phase(self) -> None:
        [(name, phase)] = self._phases.items()
        self._phases[end := unused("end", self._phases)] = PhaseSketch()
        phase.branches.add(frozenset({end}))
        self._assumptions.append(f"a manifest needs two phases, so `{end}` may follow `{name}`")

    def _phase(self, name: str, phase: PhaseSketch) -> dict[str, Any]:
        successors = sorted(phase.successors, key=self._places.__getitem__)
        emitted, consumed = self._declarable(phase.emitted), self._declarable(phase.consumed)
        signals = "|".join(f"signal:{token}" for token in consumed if token in phase.arrivals)
        # To list only some of a phase's tokens would make the others faults.
        lists_inputs = len(consumed) == len(phase.consumed)
        has_effects = (phase.has_effects or emitted) and len(emitted) == len(phase.emitted)
        inputs = _filled(
            **{"from": signals}, tokens=_always(consumed, True) if lists_inputs else []
        )
        refinements = _filled(
            logged_as=[name] * (self._ids[name] != name),
            initial=True if phase.starts and name != self._first else None,
            final=self._final(name, phase),
            repeats=phase.repeats or None,
            guards=self._guards(name, phase, successors),
            optional_inputs=_always(consumed, False),
        )
        return {
            "id": self._ids[name],
            "kind": "custom",
            "custom_kind": "step",
            **_filled(
                parallel=name in self._parallel or None,
                on_failure=phase.on_failure,
                max_retries=phase.max_retries,
                inputs=inputs,
                outputs=_filled(tokens=_always(emitted, True)),
            ),
            **({"effects": _effects(phase, _always(emitted, False))} if has_effects else {}),
            "successors": [self._ids[each] for each in successors],
            **_filled(refinements=refinements),
        }

    def _final(self, name: str, phase: PhaseSketch) -> bool | None:
        """Only where the graph alone would say otherwise."""
        restarts = name == self._last and self._first in phase.successors
        if phase.is_dead_end or (restarts and not phase.ends):
            return False
        return True if phase.ends and phase.successors and not restarts else None

    def _guards(self, name: str, phase: PhaseSketch, successors: Sequence[str]) -> dict[str, str]:
        """A fork runs each branch whose guard holds, so these allow the sets that were seen."""
        if len(phase.branches) < 2 or not self._parallel.issuperset(successors):
            return {}
        cases = sorted(phase.branches, key=lambda case: sorted(map(self._places.__getitem__, case)))
        optional = [each for each in successors if not all(each in case for case in cases)]
        self._assumptions.append(
            f"what picks the branches after `{name}` is not known, so its guards read made-up names"
        )
        ids = self._ids
        if len(cases) > _MOST_CASES:
            return {ids[each]: f"wants_{ids[each]} == true" for each in optional}
        return {ids[each]: _case_guard(f"after_{ids[name]}", each, cases) for each in optional}

    def _declarable(self, tokens: Mapping[str, bool]) -> dict[str, bool]:
        odd = [k for k in tokens if k not in self._known_tokens and not _VENDOR_TOKEN.fullmatch(k)]
        self._assumptions += (
            f"`{token}` is left out, since a token's name must be like `acme.v1.Receipt`"
            for token in sorted(odd)
        )
        return {token: tokens[token] for token in sorted(tokens) if token not in odd}

    def _connections(self) -> Iterator[dict[str, str]]:
        taken = set[str]()
        for name, phase in self._phases.items():
            declared = self._declarable(phase.emitted)
            receivers = Counter(token for token, _ in phase.sends)
            for token, receiver in sorted(each for each in phase.sends if each[0] in declared):
                stem = f"{snake_case(token.rpartition('.')[2])}_from_{self._ids[name]}"
                taken.add(connection := unused(stem, taken))
                is_sometimes = token in phase.kept or receivers[token] > 1
                if is_sometimes:
                    self._assumptions.append(
                        f"when `{name}` sends {token} is not known, so its condition is made up"
                    )
                if not receiver:
                    self._assumptions.append(
                        f"{token} from `{name}` is not always taken, "
                        f"so it goes to {UNKNOWN_RECEIVER}"
                    )
                yield {
                    "id": connection,
                    "emit_phase": self._ids[name],
                    **_filled(emit_condition=f"sends_{connection} == true" * is_sometimes),
                    "token": token,
                    "to_loop": receiver or UNKNOWN_RECEIVER,
                }

    def _substrates(self) -> dict[str, str | None]:
        calls = (call for phase in self._phases.values() for call in phase.calls)
        used = sorted({found[1] for call in calls if (found := _OPERATION.fullmatch(call))})
        if used:
            self._assumptions.append(f"the address of {listing(used)} is made up")
        return dict.fromkeys(_REQUIRED_SLOTS) | {slot: f"unknown://{slot}" for slot in used}


def _effects(phase: PhaseSketch, may_emit: list[str]) -> dict[str, list[str]]:
    calls = sorted(call for call in phase.calls if _OPERATION.fullmatch(call))
    external = sorted(phase.calls.difference(calls))
    return {"calls": calls, **_filled(may_emit=may_emit, external=external)}


def _case_guard(variable: str, successor: str, cases: Sequence[frozenset[str]]) -> str:
    """Every value that is not the number of another case means the last."""
    in_last = successor in cases[-1]
    numbers = [n for n, case in enumerate(cases, 1) if (successor in case) != in_last]
    if len(numbers) == 1:
        return f"{variable} {'!=' if in_last else '=='} {numbers[0]}"
    return f"{variable} {'not in' if in_last else 'in'} {numbers}"


def _always(tokens: Mapping[str, bool], is_so: bool) -> list[str]:
    return [token for token, always in tokens.items() if always == is_so]


def _filled(**fields: Any) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value not in (None, "", [], {})}
