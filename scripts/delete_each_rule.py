"""Deletes each rule of a pack in turn, and lists those whose loss no rule case notices.

.venv/bin/python -m scripts.delete_each_rule [--pack NAME] [FILE.dl ...]

All the files of PULSE take about half an hour.
"""

import argparse
import importlib
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from pulse_rules.checking.rulebook import Rulebook, compile_rulebook, parse_all
from pulse_rules.datalog.errors import DatalogError, Position
from pulse_rules.datalog.evaluate import DuckDBModel
from pulse_rules.datalog.strata import Stratum
from pulse_rules.datalog.syntax import Rule, Statement
from pulse_rules.packs.registry import find_pack
from tests.audit.test_cases import CASES as AUDIT_CASES
from tests.choreography.test_cases import CASES as CHOREOGRAPHY_CASES
from tests.compat.test_cases import CASES as COMPAT_CASES
from tests.packs.test_cases import BY_PACK
from tests.rules.test_cases import CASES as CHECK_CASES

CASES = {
    "pulse": [CHECK_CASES, AUDIT_CASES, COMPAT_CASES, CHOREOGRAPHY_CASES],
    **{pack: [cases] for pack, cases in BY_PACK.items()},
}
USERS = ("pulse_rules.checking.check", "pulse_rules.auditing.audit", "pulse_rules.comparing.compat")


@contextmanager
def using(rulebook: Rulebook) -> Iterator[None]:
    with ExitStack() as patches:
        for module in map(importlib.import_module, USERS):
            patches.enter_context(patch.object(module, "load_rulebook", return_value=rulebook))
        yield


def cases_by_rule(rulebook: Rulebook, pack: str) -> dict[Position, list[Any]]:
    """The cases in which each rule derives a fact. No other can notice its loss."""
    derive, fired = DuckDBModel._derive, set[Position]()

    def watch(model: DuckDBModel, stratum: Stratum) -> None:
        derive(model, stratum)
        for rule in stratum.rules:
            if not rule.body or model.store.run(f"FROM ({model._select(rule, stratum)}) LIMIT 1"):
                fired.add(rule.position)

    cases, breadth = defaultdict(list), {}
    with using(rulebook), patch.object(DuckDBModel, "_derive", watch):
        for case in (case for group in CASES[pack] for case in group.values()):
            fired.clear()
            case.verify()
            breadth[id(case)] = len(fired)
            for position in fired:
                cases[position].append(case)
    # The case that uses the most rules is the likeliest to miss one.
    return {rule: sorted(its, key=lambda case: -breadth[id(case)]) for rule, its in cases.items()}


def is_noticed(rule: Rule, statements: list[Statement], cases: list[Any]) -> bool:
    try:
        with using(compile_rulebook([each for each in statements if each is not rule])):
            for case in cases:
                case.verify()
    except (AssertionError, DatalogError, KeyError, ValueError, IndexError):
        return True
    return False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pack", choices=CASES, default="pulse")
    parser.add_argument("files", nargs="*")
    options = parser.parse_args()
    files = find_pack(options.pack).rule_files()
    statements = parse_all({name: path.read_text("utf-8") for name, path in files.items()})
    rules = [each for each in statements if isinstance(each, Rule)]
    if chosen := {Path(argument).name for argument in options.files}:
        rules = [rule for rule in rules if Path(rule.position.path).name in chosen]
    cases = cases_by_rule(compile_rulebook(statements), options.pack)
    unnoticed = 0
    for rule in rules:
        if not is_noticed(rule, statements, cases.get(rule.position, [])):
            unnoticed += 1
            print(f"{rule.position}: {' '.join(rule.text.split())}", flush=True)
    print(f"{len(rules) - unnoticed} of {len(rules)} deletions make a case fail")
    return unnoticed > 0


if __name__ == "__main__":
    sys.exit(main())
