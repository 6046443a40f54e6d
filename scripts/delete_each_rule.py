"""Deletes each rule of rules/pulse in turn, and lists those that no rule case misses.

.venv/bin/python scripts/delete_each_rule.py
"""

import importlib
import sys
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT))

from pulse_rules.checking.rulebook import compile_rulebook, load_rulebook, parse_all  # noqa: E402
from pulse_rules.datalog.engines import evaluate  # noqa: E402
from pulse_rules.datalog.errors import DatalogError  # noqa: E402
from pulse_rules.datalog.syntax import Rule  # noqa: E402
from tests.rules.test_cases import CASES  # noqa: E402

checker = importlib.import_module("pulse_rules.checking.check")


def lowered(case):
    corpus = checker.open_corpus((), case.options.get("schema_path"))
    corpus.read(case.documents)
    corpus.finish()
    return corpus.facts


def rows(program, facts, relation):
    with closing(evaluate(program, facts)) as model:
        return model.rows(relation) if relation in program.relations else []


def is_missed(rule, statements, cases):
    try:
        mutant = compile_rulebook([each for each in statements if each is not rule])
    except DatalogError:
        return True
    relation = rule.head.relation
    for case, facts, original in cases:
        # Only a case in which the rule adds a fact can fail without it.
        if original.size(relation) and rows(mutant.program, facts, relation) != original.rows(
            relation
        ):
            with patch.object(checker, "load_rulebook", return_value=mutant):
                try:
                    case.verify()
                except AssertionError:
                    return True
    return False


def main():
    files = sorted([*ROOT.glob("facts/pulse/*.dl"), *ROOT.glob("rules/pulse/*.dl")])
    statements = parse_all({str(path.relative_to(ROOT)): path.read_text("utf-8") for path in files})
    inputs = [(case, lowered(case)) for case in CASES.values()]
    cases = [(case, facts, evaluate(load_rulebook().program, facts)) for case, facts in inputs]
    rules = [each for each in statements if isinstance(each, Rule)]
    survivors = 0
    for rule in rules:
        if not is_missed(rule, statements, cases):
            survivors += 1
            print(f"{rule.position}: {' '.join(rule.text.split())}")
    print(f"{len(rules) - survivors} of {len(rules)} deletions make a case fail")
    return survivors > 0


if __name__ == "__main__":
    sys.exit(main())
