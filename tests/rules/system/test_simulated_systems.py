"""Holds `check` and `compat` to the simulator, on random systems of two to four loops.

Set SIMULATED_SYSTEMS to try more of them.
"""

import os
import random
from collections import Counter

import pytest

import pulse_rules

from ..compat.case import compare_all
from .generator import TOKENS, random_change, random_conversation, random_system
from .simulator import faults

pytestmark = pytest.mark.slow

SIZE = int(os.environ.get("SIMULATED_SYSTEMS", "300"))
RUN_TESTS = [f"T{number}" for number in range(13, 21)]


def systems(count, with_choreography):
    """Pairs of a choreography, or None, and the manifests."""
    for seed in range(count):
        rng, prefix = random.Random(seed), f"s{seed}"
        if with_choreography:
            yield random_conversation(rng, prefix)
        else:
            yield None, random_system(rng, prefix)


def check(played, **options):
    documents = [each for talk, manifests in played for each in (talk, *manifests) if each]
    return pulse_rules.check(documents, tokens=[TOKENS], **options)


def seeds_with(status, report):
    return {
        int(subject.id.partition(".")[0][1:])
        for subject in report.subjects
        if status in map(subject.tests.get, RUN_TESTS)
    }


@pytest.mark.parametrize("with_choreography", [False, True])
def test_check_fails_exactly_the_systems_that_have_a_faulty_run(with_choreography):
    played = list(systems(SIZE, with_choreography))
    faulty = {seed for seed, (talk, manifests) in enumerate(played) if faults(manifests, talk)}
    report = check(played, max_findings=1)
    assert seeds_with("fail", report) == faulty
    assert seeds_with("pending", report) <= faulty
    print(f"{SIZE - len(faulty)} sound, {len(faulty)} faulty")
    assert min(len(faulty), SIZE - len(faulty)) >= SIZE / 5


def test_a_version_that_compat_calls_safe_brings_no_fault():
    sound = [manifests for _, manifests in systems(SIZE, False) if not faults(manifests)]
    pairs = [random_change(random.Random(seed), each) for seed, each in enumerate(sound)]
    others = [
        [each for each in manifests if each["loop_id"] != old["loop_id"]]
        for manifests, (old, _) in zip(sound, pairs, strict=True)
    ]
    report, outcomes = compare_all(pairs, others=others, tokens=[TOKENS]), Counter()
    for (old, new), around, subject in zip(pairs, others, report.subjects, strict=True):
        is_faulty = bool(faults([new, *around]))
        assert not (is_faulty and subject.verdict == "safe"), (old, new, around)
        outcomes[subject.verdict, is_faulty] += 1
    print(outcomes)
    assert min(outcomes["safe", False], outcomes["breaking", True]) > len(sound) / 10


@pytest.mark.parametrize("with_choreography", [False, True])
def test_the_engines_agree(with_choreography):
    played = list(systems(6, with_choreography))
    on_duckdb, on_pydatalog = (check(played, engine=each) for each in ("duckdb", "pydatalog"))
    assert on_duckdb == on_pydatalog
    assert not on_duckdb.ok
