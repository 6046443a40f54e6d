"""A loop gets the same findings in a log of its own as in one that it shares with others."""

import json
import re
from collections import Counter

import pytest

import pulse_rules

from .case import START, index_of
from .test_cases import CASES

# These hang on the latest time in the log.
AGEING = {"run-unfinished", "token-lost"}


def can_share(case):
    is_named = len(case.manifests) == 1 or all("loop_id" in each for each in case.events)
    is_plain = all("trace_id" in each for each in case.events)
    is_sound = all(each.index >= 0 for each in case.findings)
    return case.manifests and is_named and is_plain and is_sound and not case.options


def renamed(case, number):
    """Its manifests and events, with ids of their own for loops, traces, tokens and events."""
    events = [{"loop_id": case.manifests[0]["loop_id"]} | each for each in case.events]
    manifests = re.sub(r"acme\.(?!v1)", f"acme{number}.", json.dumps(case.manifests))
    text = re.sub(r"acme\.(?!v1)", f"acme{number}.", json.dumps(events))
    text = re.sub(r'("(?:id|trace_id|traceid|event_id)": )"?([\w#.]+)"?', rf'\1"{number}.\2"', text)
    return json.loads(manifests), json.loads(text)


@pytest.mark.slow
def test_the_cases_have_their_findings_in_one_log():
    manifests, events, expected, owners = [], [], Counter(), []
    for number, (name, case) in enumerate(CASES.items()):
        if can_share(case):
            its_manifests, its_events = renamed(case, number)
            expected.update((name, each.rule, each.index) for each in case.findings)
            owners += [(name, index) for index in range(len(its_events))]
            manifests += its_manifests
            events += its_events
    report = pulse_rules.audit(events, manifests, as_of=START, max_findings=0)
    found = Counter(
        (owners[index_of(each)][0], each.rule, owners[index_of(each)][1])
        for each in report.findings
    )
    timed = {name for (name, _), each in zip(owners, events, strict=True) if "time" in each}
    differences = (found - expected) + (expected - found)
    assert [key for key in differences if not (key[0] in timed and key[1] in AGEING)] == []
    assert len({name for name, _ in owners}) > 150
