"""Speed guards: literals marked `@speed`, which keep a rule idle where no output needs its facts.

A guard changes no output, but may leave a helper with fewer facts than its name promises. So a
question about a helper is put to its *twin*, which is the same relation with no guard below it.
"""

from collections.abc import Container, Iterable

from .program import Program
from .strata import Stratum
from .syntax import Rule, with_relations_renamed

TWIN = "@unguarded"


def unguarded(rule: Rule) -> Rule:
    return rule if rule.unguarded is None else rule._replace(body=rule.unguarded, unguarded=None)


def without_guards(program: Program) -> Program:
    strata = [each._replace(rules=tuple(map(unguarded, each.rules))) for each in program.strata]
    return program._replace(strata=(), stratum_of={}).with_strata(strata)


def guarded_relations(program: Program, outputs: Container[str]) -> set[str]:
    """Those that a guard may keep short. The `outputs` are known to be whole."""
    guarded = set[str]()
    for stratum in program.strata:
        has_guard = any(rule.unguarded is not None for rule in stratum.rules)
        if has_guard or (guarded and not guarded.isdisjoint(stratum.reads)):
            guarded.update(name for name in stratum.relations if name not in outputs)
    return guarded


def with_twins(program: Program, wanted: Iterable[str], guarded: set[str]) -> Program:
    needed = guarded & program.cone(wanted)
    spellings = {name: name + TWIN for name in guarded}
    strata = [
        Stratum(
            tuple(name + TWIN for name in each.relations),
            tuple(with_relations_renamed(unguarded(rule), spellings) for rule in each.rules),
        )
        for each in program.strata
        if each.relations[0] in needed and each.relations[0] + TWIN not in program.relations
    ]
    twins = {name + TWIN: program.relations[name]._replace(name=name + TWIN) for name in needed}
    return program._replace(relations={**program.relations, **twins}).with_strata(strata)
