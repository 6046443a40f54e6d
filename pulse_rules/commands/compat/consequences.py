"""Checks the set with the new versions and with the old, and gives the rules what each found."""

from collections.abc import Iterator, Sequence
from contextlib import closing

from ...analysis.analysis import Analysis
from ...analysis.facts import Facts
from ...datalog.model import Inputs
from ...datalog.syntax import Row
from ...results.findings import Finding
from ..pipeline import Run
from .sides import Sides


def lower_consequences(run: Run, sides: Sides) -> None:
    """Call it before the comparison's own facts are lowered, since `check` knows none of those."""
    corpus, facts = sides.corpus, Facts(list)
    if not sides.pairs:
        return
    book, undecided = run.rules.book, run.rules.book.tagged("undecided")
    relations = [
        name
        for name, kind in book.kinds.items()
        if kind.command == "check" and (kind.severity == "error" or name in undecided)
    ]
    with closing(_checked(run, sides, sides.later, {})) as new:
        found = list(_findings(new, relations))
        _add(facts, "new", new, found, sides)
    if found:
        tokens = {row[0]: row for row in corpus.facts["token"]}
        tokens |= {k: (k, t.linearity, t.variance) for k, t in sides.old_registry.tokens.items()}
        with closing(_checked(run, sides, sides.earlier, {"token": [*tokens.values()]})) as old:
            _add(facts, "old", old, list(_findings(old, relations)), sides)
    corpus.add_facts(facts)


def _checked(run: Run, sides: Sides, kept: Sequence[int], settings: Inputs) -> Analysis:
    """These stand for their loops, whatever other versions are at hand."""
    entries, own = sides.corpus.entries, set(kept)
    names = {entries[number].id for number in (*sides.earlier, *sides.later)}
    aside = [(n,) for n, entry in entries.items() if entry.id in names and n not in own]
    return Analysis(
        run.rules.book, sides.corpus, run.request.engine, {**settings, "set_aside": aside}
    )


def _findings(analysis: Analysis, relations: Sequence[str]) -> Iterator[tuple[Row, Finding]]:
    analysis.model.prepare(relations)
    aside = {number for (number,) in analysis.model.rows("set_aside")}
    facts = analysis.facts(relations, analysis.entries.keys() - aside)
    return zip((fact.row for fact in facts), analysis.findings(facts), strict=True)


def _add(
    facts: Facts, side: str, analysis: Analysis, found: Sequence[tuple[Row, Finding]], sides: Sides
) -> None:
    entries = sides.corpus.entries
    for (subject, *_), finding in found:
        assert isinstance(subject, int)
        words = (finding.test, finding.rule, finding.severity, finding.message, finding.help)
        at = (entries[subject].document, *_keys_of(finding, entries[subject].path))
        facts["check_found"].append((side, subject, finding.fingerprint, *words, at))
    for choreography, _, manifest, fault in (
        analysis.model.rows("projection_fault") if found else ()
    ):
        assert isinstance(choreography, int)
        at = (entries[choreography].document,)
        facts["participant_fault"].append((side, choreography, manifest, fault, at))


def _keys_of(finding: Finding, path: str) -> list[str | int]:
    if finding.location.path != path:
        return []
    _, *escaped = (finding.location.pointer or "").split("/")
    keys = (key.replace("~1", "/").replace("~0", "~") for key in escaped)
    return [int(key) if key.isdecimal() else key for key in keys]
