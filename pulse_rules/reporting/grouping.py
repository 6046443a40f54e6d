"""Sorts a report's findings under its subjects."""

from collections import defaultdict
from collections.abc import Iterable

from ..results.findings import Finding, Report


def by_subject(report: Report, findings: Iterable[Finding]) -> dict[int | None, list[Finding]]:
    """By the subject's number. Under None are those of no subject, such as unreadable files."""
    numbers = {subject._number for subject in report.subjects}
    grouped = defaultdict(list)
    for finding in findings:
        grouped[finding._document if finding._document in numbers else None].append(finding)
    return grouped
