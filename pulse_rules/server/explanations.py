"""`explain_finding`: the work that gave a finding is done again, with derivations."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import TypeAlias

from ..commands.query.catalogue import open_catalogue
from ..errors import ManifestError, UsageError
from ..reporting.catalogue_text import rule_as_json
from .replies import RefusalError, Reply, refusal_of
from .settings import Settings

Inquest: TypeAlias = partial[Reply]
"""A job whose reply may hold findings. It also takes the keyword `explain`."""

_CALLS_REMEMBERED = 32
_MOST_EXPLAINED = 5


class Memory:
    """The latest calls that had findings, so that a fingerprint is enough to ask about one."""

    def __init__(self) -> None:
        self._calls = deque[tuple[Inquest, set[str]]](maxlen=_CALLS_REMEMBERED)

    def note(self, inquest: Inquest, reply: Reply) -> None:
        if fingerprints := {finding["fingerprint"] for finding in findings_in(reply)}:
            self._calls.appendleft((inquest, fingerprints))

    def recall(self, fingerprint: str) -> list[Inquest]:
        return [inquest for inquest, found in self._calls if fingerprint in found][:1]


def findings_in(reply: Reply) -> Iterator[Reply]:
    yield from reply.get("findings", ())
    dependants = (each for s in reply.get("subjects", ()) for each in s.get("breaks", ()))
    for part in filter(None, [reply.get("conformance"), *dependants]):
        yield from findings_in(part)


def explain_finding(
    settings: Settings, inquests: Sequence[Inquest], fingerprint: str, rule: str
) -> Reply:
    """With no inquest, the rule alone is described."""
    catalogue = open_catalogue(settings.rules)
    entries = catalogue.rules_named(rule) if rule else []
    names = {entry.kind.rule for entry in entries}

    def is_wanted(finding: Reply) -> bool:
        is_of_rule = not rule or finding["rule"] in names
        return is_of_rule and fingerprint in ("", finding["fingerprint"])

    matches = filter(is_wanted, _findings_of(inquests))
    # The inquests may overlap, and a fingerprint needs only the first that has it.
    found = list(
        {f["fingerprint"]: f for f in islice(matches, 1 if fingerprint else None)}.values()
    )
    if fingerprint and not found:
        advice = "it may be mended by now; if not, repeat the call that gave it, and ask again"
        raise RefusalError("finding not found", fingerprint=fingerprint, help=advice)
    shown = found[:_MOST_EXPLAINED]
    if shown:
        entries = [e for e in catalogue.rules() if any(e.kind.rule == f["rule"] for f in shown)]
    return {"count": len(found), "findings": shown, "rules": list(map(rule_as_json, entries))}


def _findings_of(inquests: Iterable[Inquest]) -> Iterator[Reply]:
    for inquest in inquests:
        # There may be nothing to audit.
        with suppress(UsageError, RefusalError):
            yield from findings_in(_explained(inquest))


def _explained(inquest: Inquest) -> Reply:
    try:
        return inquest(explain=True)
    except (RefusalError, ManifestError) as error:
        if any(findings_in(refusal := refusal_of(error))):
            return refusal
        raise
