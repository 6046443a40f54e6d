"""The relations as users see them, with a subject's name in place of its number.

The name is the other columns of `identity`: an id and a version for PULSE, and elsewhere a file.

A *bridge* is the generated rule that makes one from the other.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from ..datalog.builtins import FUNCTIONS
from ..datalog.errors import DatalogError, unknown_name
from ..datalog.program import Program, analyse
from ..datalog.proofs import trail_relations
from ..datalog.syntax import (
    Annotation,
    Atom,
    Column,
    Relation,
    Rule,
    Statement,
    Variable,
    atoms_of,
    with_atoms,
)
from .rulebook import SUBJECT_TYPE, listed

OWN = "@own"
"""Ends the name of a relation that a user defined."""

_BRIDGE, _NATURAL, _RAW = "@natural", "natural_", "raw_"
_LOOP, _CHOREOGRAPHY = ("loop_id", "version"), ("choreography_id", "version")
_NAMES_OF_SUBJECT = {"subject": ("subject", "version"), "choreography": _CHOREOGRAPHY}
# A relation with no declaration names its columns after its variables.
_NAMES_OF_SUBJECT |= {"manifest": _LOOP, "m": _LOOP, "c": _CHOREOGRAPHY}


class PublicView(NamedTuple):
    name: str
    columns: tuple[Column, ...]
    source: Relation

    @property
    def relation(self) -> str:
        """Its name in a program that has its bridge."""
        is_same = self.columns == self.source.columns and not is_presentation(self.source.name)
        return self.source.name if is_same else self.name + _BRIDGE


def vocabulary(program: Program) -> dict[str, PublicView]:
    """By name. A user's relation hides one of ours, so that a new one of ours breaks nothing."""
    relations = program.relations
    shown = {
        _RAW * (_NATURAL + name in relations) + name.removeprefix(_NATURAL): relation
        for name, relation in relations.items()
        if "@" not in name
    }
    shown |= {name.removesuffix(OWN): r for name, r in relations.items() if name.endswith(OWN)}
    naming = subject_naming(program)
    return {name: PublicView(name, tuple(_columns(r, naming)), r) for name, r in shown.items()}


def subject_naming(program: Program) -> tuple[str, ...]:
    return tuple(column.name for column in program.relations["identity"].columns[1:])


def public_names(program: Program) -> list[str]:
    """Ours that are promised to stay, and then the user's own."""
    own = (name.removesuffix(OWN) for name in program.relations if name.endswith(OWN))
    return [*(name for (name,) in listed(program, "public")), *own]


def is_presentation(relation: str) -> bool:
    """Whether its facts only respell those of its rules' first atoms."""
    return relation.endswith(_BRIDGE) or (relation.startswith(_NATURAL) and "@" not in relation)


def with_bridges(program: Program, wanted: Iterable[PublicView]) -> Program:
    missing = {each.name: each for each in wanted if each.relation not in program.relations}
    trails = trail_relations(program)
    naming = subject_naming(program)
    return analyse((x for each in missing.values() for x in _bridge(each, trails, naming)), program)


def adopt(
    statements: Sequence[Statement], program: Program, tag: str
) -> tuple[Program, list[Statement]]:
    """Checks what a user wrote, and respells it so that it can be analysed on top of the program.

    The relations that it defines get the tag. The program comes back with the bridges they need.
    """
    defined = _defined(statements, public_names(program))
    known = {name: each for name, each in vocabulary(program).items() if name not in defined}
    read = [a for each in statements if isinstance(each, Rule) for a, _ in atoms_of(each.body)]
    for atom in read:
        if atom.relation not in known and atom.relation not in defined:
            choices = [*public_names(program), *defined, *FUNCTIONS]
            raise unknown_name("relation", atom.relation, choices, atom.position)
    # First as it was written, so that an error speaks of the names and columns that its author saw.
    inputs = {n: Relation(n, each.columns, each.source.position, True) for n, each in known.items()}
    analyse(statements, Program(inputs, program.bases, (), {}))

    used = [known[atom.relation] for atom in read if atom.relation in known]
    names = {each.name: each.relation for each in used} | {name: name + tag for name in defined}
    return with_bridges(program, used), [_renamed(each, names) for each in statements]


def _defined(statements: Iterable[Statement], public: Sequence[str]) -> set[str]:
    names = set()
    for each in statements:
        if isinstance(each, Relation) and each.is_input:
            message = "only pulse-rules has inputs; write .decl, and list the facts after it"
            raise DatalogError("declaration", each.position, message)
        if isinstance(each, Rule | Relation):
            names.add(name := each.head.relation if isinstance(each, Rule) else each.name)
            if name in public:
                message = f"`{name}` is a built-in relation; give yours another name"
                raise DatalogError("declaration", each.position, message)
    return names


def _renamed(statement: Statement, names: Mapping[str, str]) -> Statement:
    def rename(atom: Atom) -> Atom:
        return atom._replace(relation=names[atom.relation])

    if isinstance(statement, Rule):
        body = tuple(with_atoms(literal, rename) for literal in statement.body)
        return statement._replace(head=rename(statement.head), body=body)
    if isinstance(statement, Relation):
        return statement._replace(name=names[statement.name])
    return statement


def _columns(relation: Relation, naming: tuple[str, ...]) -> Iterator[Column]:
    taken = {column.name for column in relation.columns if column.type != SUBJECT_TYPE}
    for column in relation.columns:
        if column.type != SUBJECT_TYPE:
            yield column
            continue
        names: tuple[str, ...] | None
        names = naming if len(naming) == 1 else _NAMES_OF_SUBJECT.get(column.name)
        if names is None or not taken.isdisjoint(names):
            names = tuple(f"{column.name}_{part}" for part in naming)
        while not taken.isdisjoint(names):
            names = tuple(f"{name}_" for name in names)
        taken.update(names)
        yield from (Column(name, "text") for name in names)


def _bridge(natural: PublicView, trails: Set[str], naming: Sequence[str]) -> Iterator[Statement]:
    source, position = natural.source, natural.source.position
    variables = [Variable(f"V{index}") for index in range(len(source.columns))]
    head: list[Variable] = []
    body = [Atom(source.name, tuple(variables), position)]
    for variable, column in zip(variables, source.columns, strict=True):
        if column.type == SUBJECT_TYPE:
            head += (name := [Variable(part.title() + variable.name) for part in naming])
            later = position._replace(column=position.column + len(body))
            body.append(Atom("identity", (variable, *name), later))
        else:
            head.append(variable)
    visit = (Annotation("visit", (), {}, position),) * (source.name in trails)
    yield Relation(natural.relation, natural.columns, position)
    yield Rule(Atom(natural.relation, tuple(head), position), tuple(body), visit)
