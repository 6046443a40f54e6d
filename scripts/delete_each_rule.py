"""Deletes each rule of rules/pulse in turn, and lists those whose loss no rule case notices.

.venv/bin/python -m scripts.delete_each_rule [FILE.dl ...]

All the files take about a quarter of an hour.
"""

import importlib
import json
import sys
from pathlib import Path
from unittest.mock import patch

import pulse_rules
from pulse_rules.checking.rulebook import Rulebook, compile_rulebook, parse_all
from pulse_rules.datalog.errors import DatalogError
from pulse_rules.datalog.syntax import Rule, Statement
from tests.rules.test_cases import CASES

ROOT = Path(__file__).parent.parent
CHECKER = importlib.import_module("pulse_rules.checking.check")

# Every case's manifests, renamed apart, so that one check hints at which cases a deletion touches.
TOGETHER = [
    (name, json.loads(json.dumps(document).replace('"acme.main', f'"case{number}.main')))
    for number, (name, case) in enumerate(CASES.items())
    for document in case.documents
    if "loop_id" in document
]


def outcomes() -> list[object]:
    report = pulse_rules.check([manifest for _, manifest in TOGETHER], max_findings=0)
    return [
        (subject, [finding for finding in report.findings if finding.location.path == subject.path])
        for subject in report.subjects
    ]


def some_case_fails(mutant: Rulebook, original: list[object]) -> bool:
    with patch.object(CHECKER, "load_rulebook", return_value=mutant):
        pairs = zip(TOGETHER, original, outcomes(), strict=True)
        touched = {name for (name, _), before, after in pairs if before != after}
        try:
            for name in sorted(CASES, key=lambda name: name not in touched):
                CASES[name].verify()
        except AssertionError:
            return True
    return False


def is_noticed(rule: Rule, statements: list[Statement], original: list[object]) -> bool:
    try:
        mutant = compile_rulebook([each for each in statements if each is not rule])
        return some_case_fails(mutant, original)
    except DatalogError:
        return True


def main() -> int:
    files = sorted([*ROOT.glob("facts/pulse/*.dl"), *ROOT.glob("rules/pulse/*.dl")])
    statements = parse_all({str(path.relative_to(ROOT)): path.read_text("utf-8") for path in files})
    rules = [each for each in statements if isinstance(each, Rule)]
    if chosen := {Path(argument).name for argument in sys.argv[1:]}:
        rules = [rule for rule in rules if Path(rule.position.path).name in chosen]
    original = outcomes()
    unnoticed = 0
    for rule in rules:
        if not is_noticed(rule, statements, original):
            unnoticed += 1
            print(f"{rule.position}: {' '.join(rule.text.split())}", flush=True)
    print(f"{len(rules) - unnoticed} of {len(rules)} deletions make a case fail")
    return unnoticed > 0


if __name__ == "__main__":
    sys.exit(main())
