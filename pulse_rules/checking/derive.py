"""Questions about one loop's phase graph."""

import os
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass

from ..automaton import Automaton
from ..datalog.engines import Engine, evaluate
from ..datalog.proofs import Fact
from ..errors import ManifestError, UsageError
from ..lowering.corpus import Corpus
from ..lowering.documents import Entry
from ..lowering.values import version_rank
from ..reading.documents import JSON_SUFFIXES, STANDARD_INPUT, YAML_SUFFIXES
from ..reading.inputs import Input
from .check import nothing_to_check, open_corpus
from .findings import build_findings
from .rulebook import load_rulebook
from .subjects import collect_subjects
from .wording import listing


@dataclass(frozen=True)
class DerivedLoop:
    id: str
    version: str
    path: str
    degraded_checks: bool
    automaton: Automaton
    reachable: frozenset[str]
    stuck: frozenset[str]
    """The reachable phases from which a run can neither end nor be routed back to retrieve."""

    @property
    def session_type(self) -> str | None:
        return self.automaton.session_type


def derive(
    loop: Input,
    *,
    manifests: Input = (),
    tokens: Input = (),
    schema_path: str | os.PathLike[str] | None = None,
    engine: Engine = "duckdb",
) -> DerivedLoop:
    """A loop's phase graph and session type. A degraded loop gets its inferred graph.

    Args:
        loop: a file, a manifest as a dict, or `LOOP_ID[@VERSION]` to look up in `manifests`.
        manifests: the loops around it, whose connections can make one of its phases an entry.

    Raises:
        InputError: if a file cannot be read.
        UsageError: if `loop` does not pick out exactly one loop.
        ManifestError: if that loop fails T01 or T13.
    """
    corpus = open_corpus(tokens, schema_path)
    number = _read(corpus, loop, manifests)
    rulebook = load_rulebook()
    with closing(evaluate(rulebook.program, corpus.facts, engine)) as model:
        subject = collect_subjects(model, corpus)[number]
        if subject.automaton is None or subject.id is None or subject.version is None:
            facts = [
                Fact(relation, row)
                for relation, kind in rulebook.kinds.items()
                if kind.test in ("T01", "T13") or relation == "unreadable_manifest"
                for row in model.rows(relation)
                if row[0] == number
            ]
            raise ManifestError(tuple(build_findings(facts, rulebook, model, corpus)))
        reachable, stuck = (
            frozenset(str(phase) for m, phase in model.rows(relation) if m == number)
            for relation in ("reachable", "stuck")
        )
    identity = (subject.id, subject.version, subject.path, subject.degraded_checks)
    return DerivedLoop(*identity, subject.automaton, reachable, stuck)


def reachable_set(loop: Input) -> frozenset[str]:
    """The ids of the phases that some entry leads to."""
    return derive(loop).reachable


def has_progress(loop: Input) -> bool:
    """Whether every reachable phase can reach a final phase, or a route back to retrieve."""
    return not derive(loop).stuck


def derive_regex(loop: Input) -> str | None:
    """The session type: the loop's runs as a regular expression over its phase ids."""
    return derive(loop).session_type


def _read(corpus: Corpus, loop: Input, manifests: Input) -> int:
    """Lower everything, and return the number of the loop that was asked for."""
    name = loop if isinstance(loop, str) and manifests and not _is_path(loop) else None
    if name is None:
        corpus.read(loop)
    given = set(corpus.entries)
    corpus.read(manifests)
    corpus.finish()
    if corpus.errors:
        raise corpus.errors[0]
    loops = {n: entry for n, entry in corpus.entries.items() if entry.kind == "loop"}
    if name is not None:
        return _look_up(name, loops)
    chosen = [number for number in loops if number in given]
    if not chosen:
        raise nothing_to_check(corpus)
    if len(chosen) > 1:
        raise UsageError(f"expected one loop, but found {_listing(loops[n] for n in chosen)}")
    return chosen[0]


def _is_path(text: str) -> bool:
    spelt_as_file = os.sep in text or text.endswith(JSON_SUFFIXES + YAML_SUFFIXES)
    return spelt_as_file or text == STANDARD_INPUT or os.path.isfile(text)


def _look_up(name: str, loops: dict[int, Entry]) -> int:
    """The highest version of the loop with this id, or with the only id that starts this way."""
    prefix, _, version = name.partition("@")
    ids = {entry.name for entry in loops.values() if entry.name.startswith(prefix)}
    ids = {prefix} if prefix in ids else ids
    family = {number: entry for number, entry in loops.items() if entry.name in ids}
    matches = [number for number, entry in family.items() if version in ("", entry.version)]
    if len(ids) != 1 or not matches:
        problem = "matches several loops:" if len(ids) > 1 else "is not found; the loops are"
        raise UsageError(f"`{name}` {problem} {_listing((family or loops).values())}")
    return max(matches, key=lambda number: version_rank(loops[number].version or ""))


def _listing(entries: Iterable[Entry]) -> str:
    return listing([f"{entry.name}@{entry.version}" for entry in entries])
