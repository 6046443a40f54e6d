"""Lowers valid choreographies to the facts of facts/pulse/choreographies.dl.

That waits until every file is read, since one may inline another, and its guards are compared with
its participants' conditions.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from ....analysis.evidence import Entry
from ....analysis.facts import Facts
from ....datalog.builtins import SET_CAPACITY
from ....errors import InputError
from ....reading.source import Origin
from ..predicates.formula import KAPPA
from ..predicates.parser import UnknownPredicateError
from ..predicates.questions import Predicate, can_hold, cases_of, names_in, names_read
from ..versions import highest
from .steps import Flattened, Script, Step, Written, entries_in

# The rules relate each step to each other under each valuation, so this bounds their work.
_MAX_VALUATIONS_BY_STEP_PAIRS = 2**26
# The participants are run once for each setting, through about three states a step.
_MAX_SETTINGS_BY_STEPS = 2**15
# Guards and conditions for one token and target are compared in pairs.
_MAX_COMPARISONS = 10_000

_Conditions = dict[tuple[str, str, str], dict[int, list[Written]]]
"""By sender, target and token, then by manifest."""


def lower_choreographies(
    facts: Facts, entries: Mapping[int, Entry], valid: Iterable[int], predicates: Iterable[Any]
) -> Iterator[InputError]:
    """`valid` numbers the manifests and choreographies that the rules can read.

    `predicates` are the facts of that name.
    """
    readable = {number: entries[number] for number in valid}
    scripts = {
        number: Script(entry.document.reread(), (entry.document,))
        for number, entry in readable.items()
        if entry.kind == "choreography"
    }
    others: dict[str, Script | None] = {
        entry.name: None for entry in entries.values() if entry.kind == "choreography"
    }
    others |= {name: scripts[n] for name, n in highest({n: entries[n] for n in scripts}).items()}
    participants = {each for script in scripts.values() for each in script.value["participants"]}
    conditions = _conditions_of(
        {n: e for n, e in readable.items() if e.kind == "loop" and e.id in participants}
    )
    _lower_gaps(facts, conditions)
    read_by: dict[str, set[Predicate]] = defaultdict(set)
    for m, field, _, text, answer, *_ in predicates:
        if entries[m].name in participants and answer != "unknown" and field != "filter":
            read_by[entries[m].name].add(Predicate(text, about_kappa=field == "requires_kappa"))

    for c, script in scripts.items():
        inlined = _inlined_by(script)
        facts["inlines"] += ((c, *each) for each in inlined)
        try:
            flattened = Flattened(script, others)
        except InputError as error:
            facts["not_inlined"].append((c, inlined[0].text, "oversized", inlined[0].origin))
            yield error
            continue
        _lower_steps(facts, c, flattened)
        theirs = set[Predicate]().union(*(read_by[each] for each in script.value["participants"]))
        _lower_guards(facts, c, flattened.steps, theirs, (script.root, "global_type"))
        _lower_matches(facts, c, flattened.steps, conditions)


def _inlined_by(script: Script) -> list[Written]:
    entries = entries_in(script.value["global_type"], (script.root, "global_type"))
    return [
        Written(entry["choreography"], (at, "choreography"))
        for entry, at, _ in entries
        if "choreography" in entry
    ]


def _lower_steps(facts: Facts, c: int, flattened: Flattened) -> None:
    facts["step_name"] += ((c, index, *name) for index, name in enumerate(flattened.names))
    for (inner, origin), cause in flattened.not_inlined:
        facts["not_inlined"].append((c, inner, cause, origin))
    for index, step in enumerate(flattened.steps):
        name, entry, at = step.name, step.entry, step.origin
        route = (entry["from"], entry["to"], entry["token"])
        facts["message"].append((c, index, name, *route, (at, "step")))
        if not isinstance(entry["step"], str) and "." not in name:
            facts["numbered"].append((c, name, (at, "step")))
        for field in ("from", "to", "token", "cadence"):
            if field in entry:
                facts["message_field"].append((c, name, field, entry[field], (at, field)))
        facts["after"] += ((c, name, number, *each) for number, each in enumerate(step.after))
        facts["in_parallel"] += ((c, name, *block) for block in step.blocks)


def _lower_guards(
    facts: Facts, c: int, steps: Sequence[Step], theirs: Iterable[Predicate], origin: Origin
) -> None:
    """`theirs` are the participants' own predicates."""
    guards = {}
    for step in steps:
        if (guard := step.guard) is None:
            continue
        text, at = guard
        guards[Predicate(text)] = answer = can_hold((Predicate(text),))
        facts["message_field"].append((c, step.name, "guard", text, at))
        facts["predicate"].append((c, "guard", step.name, text, *answer, at))
        with suppress(UnknownPredicateError):
            facts["guard_reads"] += [(c, step.name, name, at) for name in names_in(text)]
    if any(answer.outcome == "unknown" for answer in guards.values()):
        return
    most = min(SET_CAPACITY, _MAX_VALUATIONS_BY_STEP_PAIRS // max(len(steps), 1) ** 2)
    valuations = {}
    for number, (example, holds) in enumerate(cases_of(Predicate(""), guards, most) or ()):
        valuations[tuple(holds.values())] = number
        facts["valuation"].append((c, number, example, origin))
        facts["guard_holds"] += ((c, number, each.text, origin) for each in holds if holds[each])
    if valuations and 2 * len(steps) <= SET_CAPACITY:
        most = min(SET_CAPACITY, _MAX_SETTINGS_BY_STEPS // max(len(steps), 1))
        _lower_settings(facts, c, list(guards), valuations, theirs, most, origin)


def _lower_settings(
    facts: Facts,
    c: int,
    guards: Sequence[Predicate],
    valuations: Mapping[tuple[bool, ...], int],
    theirs: Iterable[Predicate],
    most: int,
    origin: Origin,
) -> None:
    """`valuations` numbers each way in which the guards can come out."""
    names = {KAPPA, *names_read(guards)}
    shared = sorted(each for each in theirs if names.issuperset(names_read([each])))
    facts["shared_predicate"] += ((c, each.text, origin) for each in shared)
    settings = cases_of(Predicate(""), [*guards, *shared], most) or ()
    for number, (example, holds) in enumerate(settings):
        valuation = valuations[tuple(holds[each] for each in guards)]
        facts["conversation_setting"].append((c, number, valuation, example, origin))
        facts["fails_in"] += ((c, number, each.text, origin) for each in shared if not holds[each])


def _conditions_of(manifests: Mapping[int, Entry]) -> _Conditions:
    conditions: _Conditions = defaultdict(lambda: defaultdict(list))
    for m, entry in manifests.items():
        manifest: dict[str, Any] = entry.document.reread()
        for index, each in enumerate(manifest.get("connections", ())):
            origin = (entry.document, "connections", index, "emit_condition")
            route = (entry.name, each["to_loop"], each["token"])
            conditions[route][m].append(Written(each.get("emit_condition", ""), origin))
    return conditions


def _lower_gaps(facts: Facts, conditions: _Conditions) -> None:
    for (_, target, token), by_manifest in conditions.items():
        for m, written in by_manifest.items():
            outcome, example = can_hold((), tuple(Predicate(text) for text, _ in written))
            if outcome == "satisfiable":
                facts["send_gap"].append((m, token, target, example, written[0].origin))


def _lower_matches(facts: Facts, c: int, steps: Sequence[Step], conditions: _Conditions) -> None:
    pairs: dict[tuple[str, str], Origin] = {}
    for step in steps:
        if (guard := step.guard) is not None and len(pairs) < _MAX_COMPARISONS:
            route = (step.entry["from"], step.entry["to"], step.entry["token"])
            texts = {text for written in conditions[route].values() for text, _ in written}
            # A signal of the embodiment dialect is a connection with no condition.
            pairs |= {(guard.text, text): guard.origin for text in sorted({"", *texts})}
    for pair, origin in pairs.items():
        one, other = ((Predicate(text),) for text in pair)
        answers = dict([can_hold(other, one), can_hold(one, other)])
        if "satisfiable" in answers:
            facts["guard_match"].append((c, *pair, False, answers["satisfiable"], origin))
        elif "unknown" not in answers:
            facts["guard_match"].append((c, *pair, True, "", origin))
