"""Joins files into one program. A relation is private to its file unless that file exports it.

Other files may read an exported relation, and may add rules to one that is declared open.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from .errors import DatalogError, Position, unknown_name
from .syntax import Atom, Export, Relation, Rule, Statement, atoms_of, with_relations_renamed

Files: TypeAlias = Mapping[str, Sequence[Statement]]
"""By path."""


class Linked(NamedTuple):
    statements: list[Statement]
    exported: frozenset[str]


class _File:
    def __init__(self, statements: Sequence[Statement]) -> None:
        self.rules = [each for each in statements if isinstance(each, Rule)]
        self.exports = [each for each in statements if isinstance(each, Export)]
        self.declared = {each.name: each for each in statements if isinstance(each, Relation)}
        self.defined: dict[str, Position] = {
            **{rule.head.relation: rule.position for rule in reversed(self.rules)},
            **{name: relation.position for name, relation in self.declared.items()},
        }
        self.reads: list[Atom] = [atom for rule in self.rules for atom, _ in atoms_of(rule.body)]
        self.read_names = {atom.relation for atom in self.reads}


def link(files: Files, is_output: Callable[[Rule], bool], informal: Iterable[str] = ()) -> Linked:
    """Private relations that share a name are told apart, by `@` and their file's path.

    Inputs are always exported, and so are the relations of rules that are outputs. The `informal`
    files need not say what they export: see `_implied`.
    """
    parsed = {path: _File(statements) for path, statements in files.items()}
    exports = _exports(parsed, is_output, set(informal))
    private = {path: set(_private_names(path, file, exports)) for path, file in parsed.items()}
    homes = defaultdict(list)
    for path, names in private.items():
        for name in names:
            homes[name].append(parsed[path].defined[name])
    statements: list[Statement] = []
    for path, file in parsed.items():
        _refuse_trespass(file, private[path], exports, homes)
        clashing = (name for name in private[path] if name in exports or len(homes[name]) > 1)
        spellings = {name: f"{name}@{path}" for name in clashing}
        kept = (each for each in files[path] if not isinstance(each, Export))
        statements += (with_relations_renamed(each, spellings) for each in kept)
    return Linked(statements, frozenset(exports))


def _exports(
    files: Mapping[str, _File], is_output: Callable[[Rule], bool], informal: set[str]
) -> dict[str, Export]:
    exports: dict[str, Export] = {}
    for file in files.values():
        inputs = (r for r in file.declared.values() if r.is_input)
        for each in (*file.exports, *(Export(r.name, False, r.position) for r in inputs)):
            if each.name not in file.defined:
                raise unknown_name("relation of this file", each.name, file.defined, each.position)
            if (first := exports.setdefault(each.name, each)) is not each:
                message = f"`{each.name}` is already exported at {first.position}"
                raise DatalogError("scope", each.position, message)
    outputs = {r.head.relation for file in files.values() for r in file.rules if is_output(r)}
    unstated = [file for path, file in files.items() if path in informal and not file.exports]
    exports = {each.name: each for each in _implied(unstated, outputs)} | exports
    for file in files.values():
        for name in outputs & file.defined.keys():
            exports.setdefault(name, Export(name, False, file.defined[name]))
    return exports


def _implied(files: Sequence[_File], outputs: set[str]) -> Iterator[Export]:
    """Files that state no exports share everything, except a helper that each has for itself."""
    for name in {name for file in files for name in file.defined}:
        homes = [file for file in files if name in file.defined]
        readers = [file for file in files if name in file.read_names]
        if len(homes) == 1 or homes != readers or name in outputs:
            home = next((file for file in homes if name in file.declared), homes[0])
            yield Export(name, True, home.defined[name])


def _private_names(path: str, file: _File, exports: Mapping[str, Export]) -> Iterator[str]:
    """To declare a relation is to ask for one's own, whatever another file exports."""
    for name, position in file.defined.items():
        export = exports.get(name)
        if export is None or (export.position.path != path and name in file.declared):
            yield name
        elif export.position.path != path and not export.is_open:
            message = (
                f"`{name}` belongs to {export.position}, which does not declare it open; "
                "for a helper of this file's own, give it a .decl"
            )
            raise DatalogError("scope", position, message)


def _refuse_trespass(
    file: _File,
    private: set[str],
    exports: Mapping[str, Export],
    homes: Mapping[str, Sequence[Position]],
) -> None:
    for atom in file.reads:
        if (name := atom.relation) in homes and name not in private and name not in exports:
            message = f"`{name}` is private to {homes[name][0]}; .export it there"
            raise DatalogError("scope", atom.position, message)
    # Rules that nothing can read were surely meant for the other relation of that name.
    for name in private - file.read_names - file.declared.keys():
        if others := [each for each in homes[name] if each != file.defined[name]]:
            message = f"`{name}` is private to {others[0]}; to add to it, .open it there"
            raise DatalogError("scope", file.defined[name], message)
