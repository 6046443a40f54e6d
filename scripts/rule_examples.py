"""Takes each rule's example from the smallest test case that fires it."""

import json
from collections.abc import Iterator
from pathlib import Path
from textwrap import indent
from typing import Any

import yaml

import pulse_rules
from tests.builders import ROOT, loop
from tests.packs.test_cases import BY_PACK
from tests.rules.choreography.test_cases import TYPICAL as CHOREOGRAPHIES
from tests.rules.choreography.test_with_other_commands import ANSWERER, GUARDED, asker
from tests.rules.compat.case import chain
from tests.rules.compat.consequence_cases import ADDED_ERRORS
from tests.rules.compat.test_cases import TYPICAL as COMPARISONS
from tests.rules.loop.test_cases import TYPICAL as CHECKS
from tests.rules.system.test_cases import CASES as SYSTEMS
from tests.rules.trace.test_cases import TYPICAL as AUDITS

NOTICE = """\
# Written by `python -m scripts.write_reference`, from the test cases.
# Each document is input that fires one rule.
"""
HEADER = NOTICE + "# A loop leaves out the fields that do not matter.\n"
Example = tuple[str, int, dict[str, Any]]
"""A rule, how many findings its input has in all, and that input."""


def examples_text() -> str:
    best: dict[str, tuple[int, int, str]] = {}
    for rule, findings, given in _examples():
        plain = _trimmed(json.loads(json.dumps(given, default=_from_root)))
        text = yaml.dump(plain, sort_keys=False, default_flow_style=None, allow_unicode=True)
        entry = (findings, len(text), text)
        best[rule] = min(best.get(rule, entry), entry)
    return HEADER + "".join(f"--- # {rule}\n{best[rule][-1]}" for rule in sorted(best))


def pack_examples_text(pack: str) -> str:
    """Each file of the case with the fewest findings, and then the fewest bytes."""
    best: dict[str, tuple[int, int, str]] = {}
    for case in BY_PACK[pack].values():
        options = "".join(f"# with -o {name}={value}\n" for name, value in case.options.items())
        files = (f"{name}: |\n{indent(text.strip(), '  ')}\n" for name, text in case.files.items())
        entry = (len(case.findings), len(text := options + "".join(files)), text)
        for finding in case.findings:
            best[finding.rule] = min(best.get(finding.rule, entry), entry)
    return NOTICE + "".join(f"--- # {rule}\n{best[rule][-1]}" for rule in sorted(best))


def _examples() -> Iterator[Example]:
    for case in CHECKS.values():
        yield from _each(case.findings, {"check": case.documents, **case.options})
    for case in (*CHOREOGRAPHIES.values(), *SYSTEMS.values()):
        yield from _each(case.findings, {"check": case.documents})
    for case in AUDITS.values():
        given = {"audit": case.events, "manifests": case.manifests, **case.options}
        yield from _each(case.findings, given)
    for case in COMPARISONS.values():
        given = {"compat": {"old": case.old, "new": case.new}, **case.options}
        yield from _each(case.findings, given)
    for rule, faulty in ADDED_ERRORS.items():
        yield rule, 1, {"compat": {"old": chain(), "new": faulty}}
    yield "version-not-bumped", 1, {"compat": {"old": chain(), "new": chain(idempotent=True)}}
    yield from _of_dependants()
    yield "loop-deleted", 1, {"compat --against": {"old": loop(), "new": None}}
    yield "earlier-version-unusable", 1, {"compat --against": {"old": loop("a > b"), "new": None}}


def _each(findings: Any, given: dict[str, Any]) -> Iterator[Example]:
    return ((finding.rule, len(findings), given) for finding in findings)


def _of_dependants() -> Iterator[Example]:
    """Their cases do not name the rule, so the smallest are run to find out."""
    talk = (asker("kappa > 0"), asker("kappa >= 0"), {"manifests": [GUARDED, ANSWERER]})
    cases = [(c.old, c.new, c.options) for c in COMPARISONS.values() if c.breaks or c.brings]
    wanted = {"receiver-broken", "sender-broken", "dependant-broken", "choreography-broken"}
    wanted.add("neighbour-fails")
    for old, new, options in [talk, *sorted(cases, key=lambda case: len(repr(case)))]:
        [subject] = pulse_rules.compat(old, new, **options).subjects
        for finding in (finding for each in subject.breaks for finding in each.findings):
            wanted.discard(finding.rule)
            yield finding.rule, 1, {"compat": {"old": old, "new": new}, **options}
        if not wanted:
            return


def _from_root(path: Path) -> str:
    return path.relative_to(ROOT).as_posix()


def _trimmed(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_trimmed, value))
    if not isinstance(value, dict):
        return value
    usual: dict[str, Any] = {}
    if isinstance(phases := value.get("phases"), list) and phases:
        usual = loop(*phases)
        # Some cases build these from a set, whose order changes from run to run.
        if isinstance(value.get("invariants"), dict):
            value = value | {"invariants": dict(sorted(value["invariants"].items()))}
        value = value | {key: "(left out)" for key in usual if key not in value}
        usual["connections"] = []
        usual = {key: each for key, each in usual.items() if key not in ("phases", "loop_id")}
    return {k: _trimmed(v) for k, v in value.items() if k not in usual or usual[k] != v}
