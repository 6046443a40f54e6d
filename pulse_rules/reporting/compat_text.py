"""A comparison, for people: a line for each facet, the breaks, and then the verdict."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence

from ..results.compat import Change, ComparedLoop, CompatReport
from ..results.findings import full_name
from .finding_text import finding_lines
from .phrases import (
    STATUS_COLOURS,
    count_lines,
    status_width,
    suppression_lines,
    totals_by_severity,
)
from .terminal import Palette, counted, verdict_word, visible

_SUMMARY_WIDTH = 78
_LONGEST_VALUE = 100
_VERDICT_COLOURS = {"safe": "green", "breaking": "red", "deleted": "red", "new": None}


def compat_lines(report: CompatReport, paint: Palette) -> Iterator[str]:
    is_single = len(report.subjects) == 1
    shown = [loop for loop in report.subjects if is_single or not _is_unchanged(loop)]
    at_fault = {
        (f.subject, f.witness.get("phase"), f.witness.get("field")) for f in report.findings
    }
    for loop in shown:
        if loop.bump is not None:
            changes = sorted(
                loop.changes, key=lambda c: (loop.id, c.phase, c.field) not in at_fault
            )
            yield from _facet_lines(loop, changes, paint)
            yield ""
    for finding in report.findings:
        yield from finding_lines(finding, paint)
        yield ""
    yield from count_lines(report, False, paint)
    yield from suppression_lines(report, paint)
    for loop in shown:
        yield from verdict_lines(loop, paint)
    # One loop's verdict is the last word, unless the exit status says otherwise.
    misleading = ("breaking", "deleted") if report.ok else ("safe", "new")
    if not is_single or report.subjects[0].verdict in misleading:
        yield f"{verdict_word(report.ok, paint)}: {compat_summary(report)}"


def compat_summary(report: CompatReport) -> str:
    if len(report.subjects) == 1:
        return ", ".join(totals_by_severity(report))
    tally = Counter("unchanged" if _is_unchanged(s) else s.verdict for s in report.subjects)
    parts = [f"{count:,} {verdict}" for verdict, count in sorted(tally.items())]
    suppressed = totals_by_severity(report)[2:]
    return ", ".join([counted(len(report.subjects), "loop"), *parts, *suppressed])


def _is_unchanged(loop: ComparedLoop) -> bool:
    return loop.bump == "none" and loop.version == loop.old_version


def _facet_lines(loop: ComparedLoop, changes: Sequence[Change], paint: Palette) -> Iterator[str]:
    title = paint(visible(f"{loop.id} {loop.old_version} → {loop.version}"), bold=True)
    yield f"{title}  {visible(f'{loop.old_path} → {loop.path}')}"
    for facet, status in loop.tests.items():
        text = _summary([change for change in changes if change.facet == facet])
        if reason := loop.reasons.get(facet):
            text = f"{text} ({reason})" if status != "skipped" else reason
        shown = paint(status.ljust(status_width(loop) + 1), STATUS_COLOURS[status])
        yield f"  {facet:<11} {shown} {visible(text)}"


def _summary(changes: Sequence[Change]) -> str:
    # An added or removed phase is told by its kind alone.
    gone = {each.phase for each in changes if each.field == "kind" and not (each.old and each.new)}
    told = [each for each in changes if each.field == "kind" or each.phase not in gone]
    phrases: list[str] = []
    for phrase in map(change_phrase, told):
        if phrases and len("; ".join([*phrases, phrase])) > _SUMMARY_WIDTH:
            phrases.append(f"and {len(told) - len(phrases):,} more")
            break
        phrases.append(phrase)
    return "; ".join(phrases) or "no change"


def change_phrase(change: Change) -> str:
    _, phase, field, old, new = vars(change).values()
    if field == "kind" and not (old and new):
        return f"{'added' if new else 'removed'} `{phase}` ({old or new})"
    what = f"`{phase}` {field}" if phase else field
    if field == "session_type":
        return f"now {_cut(new)}" if new else "the runs changed"
    if field.endswith(" payload_schema"):
        return f"{what} {_cut(new)}"
    if isinstance(old, list) and isinstance(new, list) and not field.startswith("cadence"):
        lost, gained = _without(old, new), _without(new, old)
        if lost and gained:
            return f"{what} {lost} → {gained}"
        return f"{what} {'lost' if lost else 'gained'} {lost or gained}"
    return f"{what} {_spelt(old)} → {_spelt(new)}"


def _without(items: Sequence[str], others: Sequence[str]) -> str:
    return _cut(", ".join(sorted(set(items) - set(others))))


def _spelt(value: object) -> str:
    return "not set" if value is None else _cut(json.dumps(value, ensure_ascii=False))


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "…"


def verdict_lines(loop: ComparedLoop, paint: Palette) -> Iterator[str]:
    name, old = full_name(loop.id or loop.path, loop.version), loop.old_version
    failed, pending = (
        ", ".join(facet for facet, status in loop.tests.items() if status in wanted)
        for wanted in (("fail", "suppressed"), ("pending",))
    )
    sentence = {
        "safe": f"{name} can replace {old}",
        "breaking": f"{name} cannot replace {old}, because of {failed}",
        "undecided": f"whether {name} can replace {old} depends on {pending}",
        "new": f"{name} has no earlier version",
        "deleted": f"{name} is gone",
        "unchecked": f"{name} gets no verdict, because {loop.reasons.get('phases')}",
    }[loop.verdict]
    word = paint(loop.verdict, _VERDICT_COLOURS.get(loop.verdict, "yellow"), bold=True)
    yield f"{word}: {visible(sentence)}"
    if loop.bump:
        yield f"  {visible(_bump(loop))}"
    for dependant in loop.breaks:
        name = full_name(dependant.id or dependant.path, dependant.version)
        yield f"  it breaks {'the choreography ' * (dependant.kind != 'loop')}{visible(name)}"
        for finding in dependant.findings:
            yield f"    {visible(f'{finding.location}: {finding.message}')}"


def _bump(loop: ComparedLoop) -> str:
    bump = "no" if loop.bump == "none" else f"a {loop.bump}"
    need = f"it needs {'at least ' * (loop.verdict == 'undecided')}{bump} version bump"
    if loop.least_version is None or (loop.bump == "none" and loop.bumped_enough):
        return need
    if loop.bumped_enough:
        return f"{need}, and has one"
    return f"{need}; call it {loop.least_version} or later, not {loop.version}"
