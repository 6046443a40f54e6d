"""Drops each body literal of each rule in turn, and lists those whose loss fails no test.

.venv/bin/python -m scripts.mutate_rules [--again] [PYTEST ARGUMENT ...]

It is also the pytest plugin that does so. Each test runs once as it is, and then again for each
mutant that is still alive and would have changed a relation that it read. What was caught is kept
in .mutants, so a later run, as of one new test, goes on from there; --again forgets it.
"""

import os
import signal
import subprocess
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, nullcontext
from functools import cache
from pathlib import Path
from unittest.mock import patch

import pytest
from _pytest.runner import runtestprotocol

from pulse_rules.datalog.backends.duckdb import DuckDBModel
from pulse_rules.datalog.model import Limits
from pulse_rules.packs import registry

from .mutants import Mutant, Probe, mutants_of, with_mutant

PACKS = ("pulse", "dialogica", "mnemoverse", "brunch")
LEDGER = Path(__file__).parent.parent / ".mutants"
TESTS = [
    *("tests/rules", "tests/packs", "tests/analysis", "tests/reporting/test_pictures.py"),
    *(f"tests/commands/test_{each}.py" for each in ("audit", "compat", "compat_against")),
    *(f"tests/commands/test_{each}.py" for each in ("derive", "project")),
    "tests/commands/query/test_public_relations.py",
]
ORACLES = ("test_random_", "test_independence", "test_long_faults")
# A mutant is the same mutant on both engines, so to compare them shows nothing.
ONE_ENGINE = "not pydatalog and not the_engines"
TARGET = 0.95
# A mutant that this many tests of one file have felt and not noticed is not tried on its others.
MOST_TRIES_A_FILE = 15
MOST_MODELS_A_TEST = 3
# In the processor's time, so that a busy machine changes no result.
SLOWEST_TEST_SECONDS = 4
HANG_SECONDS = 20
# A runaway recursion takes minutes to reach the usual limits.
LIMITS = Limits(facts=20_000, rounds=100)

_Outputs = dict[DuckDBModel, set[str]]
# Whatever else the engine asks for is on the way to an output, and not one itself.
_READERS = ("rows", "index", "prepare", "groups", "pages")

_tries = Counter[tuple[str, Path]]()


@cache
def mutants(pack: str) -> list[Mutant]:
    return list(mutants_of(pack, registry.load_rulebook(pack)))


def ledger(outcome: str) -> set[str]:
    lines = LEDGER.read_text().splitlines() if LEDGER.exists() else []
    return {line.split()[0] for line in lines if line.split()[1] == outcome}


def record(mutant: Mutant, outcome: str, test: pytest.Item) -> None:
    with LEDGER.open("a") as file:
        file.write(f"{mutant.key} {outcome} {test.nodeid!r}\n")


@pytest.hookimpl(tryfirst=True)
@patch("pulse_rules.datalog.model.Limits", lambda: LIMITS)
def pytest_runtest_protocol(item: pytest.Item, nextitem: pytest.Item | None) -> bool:
    start, (is_sound, outputs) = time.process_time(), _run_and_watch(item, nextitem)
    if is_sound and time.process_time() - start < SLOWEST_TEST_SECONDS:
        for pack, mutant in list(_felt(item, outputs)):
            _tries[mutant.key, item.path] += 1
            record(mutant, "caught" if _fails_with(mutant, pack, item, nextitem) else "felt", item)
    for model in outputs:
        model.close()
    return True


def _run_and_watch(item: pytest.Item, nextitem: pytest.Item | None) -> tuple[bool, _Outputs]:
    """Whether a test passes, and what it read from each model. The models are left open."""
    outputs: _Outputs = defaultdict(set)
    size = DuckDBModel.size

    def noting(model: DuckDBModel, relation: str) -> int:
        caller = sys._getframe(1)
        if caller.f_code.co_name == "table" and caller.f_back:
            caller = caller.f_back
        is_evaluator = Path(caller.f_code.co_filename).parent.name == "datalog"
        if not is_evaluator or caller.f_code.co_name in _READERS:
            outputs[model].add(relation)
        return size(model, relation)

    with (
        patch.object(DuckDBModel, "size", noting),
        patch.object(DuckDBModel, "close"),
        patch("pulse_rules.packs.pulse.traces.workspace.closing", nullcontext),
    ):
        return all(each.passed for each in runtestprotocol(item, nextitem=nextitem)), outputs


def _felt(item: pytest.Item, outputs: _Outputs) -> Iterator[tuple[str, Mutant]]:
    caught = ledger("caught")
    for pack in PACKS:
        # Users' rules go on top of a pack's, and leave its strata as they are.
        last = registry.load_rulebook(pack).program.strata[-1]
        models = [m for m in outputs if m.program.stratum_of.get(last.relations[0]) is last]
        probes = [Probe(model, outputs[model]) for model in models[-MOST_MODELS_A_TEST:]]
        # Only a test with an oracle of its own repays a rerun for every mutant.
        probes = [p for p in probes if not p.is_blind or item.path.name.startswith(ORACLES)]
        for mutant in mutants(pack) if probes else ():
            is_alive = mutant.rule and mutant.key not in caught
            is_worth_trying = is_alive and _tries[mutant.key, item.path] < MOST_TRIES_A_FILE
            if is_worth_trying and any(probe.feels(mutant) for probe in probes):
                yield pack, mutant


def _fails_with(mutant: Mutant, pack: str, item: pytest.Item, nextitem: pytest.Item | None) -> bool:
    sound, rulebook = registry._rulebook_of, registry.load_rulebook(pack)
    mutated = rulebook._replace(program=with_mutant(rulebook.program, mutant))
    with ExitStack() as cleanup:
        choose = cleanup.enter_context(patch.object(registry, "_rulebook_of"))
        choose.side_effect = lambda each: mutated if each.name == pack else sound(each)
        signal.signal(signal.SIGPROF, lambda *_: pytest.fail("it hangs"))
        signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS)
        cleanup.callback(signal.setitimer, signal.ITIMER_PROF, 0)
        return any(each.failed for each in runtestprotocol(item, log=False, nextitem=nextitem))


def summarise() -> bool:
    everything = {each.key: each for pack in PACKS for each in mutants(pack)}.values()
    caught, felt = ledger("caught"), ledger("felt")
    refused = sum(each.rule is None for each in everything)
    alive = [each for each in everything if each.rule and each.key not in caught]
    for each in alive:
        print(f"{each}{' (felt, but not noticed)' * (each.key in felt)}")
    total, noticed = len(everything), len(everything) - len(alive)
    print(
        f"{noticed:,} of {total:,} mutants are caught ({noticed / total:.1%}): "
        f"the language refuses {refused:,}, and a test fails for {noticed - refused:,} "
        f"of the other {total - refused:,} ({(noticed - refused) / (total - refused):.1%})"
    )
    return noticed >= TARGET * total


if __name__ == "__main__":
    if "--again" in sys.argv:
        LEDGER.unlink(missing_ok=True)
    arguments = [each for each in sys.argv[1:] if each != "--again"]
    command = [sys.executable, "-m", "pytest", "-p", __spec__.name, "--slow", "-k", ONE_ENGINE]
    subprocess.run([*command, "--tb=no", *(arguments or [f"-n{os.cpu_count()}", *TESTS])])
    sys.exit(not summarise())
