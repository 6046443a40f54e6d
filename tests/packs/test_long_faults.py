"""A witness's list may be as long as the file, so only a rule's first 100 findings have one."""

import pytest

import pulse_rules

from . import dialogica_cases as dlg
from . import mnemoverse_cases as mne


def lists(pack, records, key):
    findings = pulse_rules.check(list(records), pack=pack, max_findings=0).findings
    return [each.witness[key] for each in findings if key in each.witness]


def test_chunks_in_flight():
    found = lists("mnemoverse", [mne.stream(), *map(mne.chunk, range(120))], "in_flight")
    assert found == [list(range(count)) for count in range(17, 117)] + [["…"]] * 4


def test_chunks_of_a_burst():
    found = lists("mnemoverse", [mne.stream(), *(mne.chunk(n, 0) for n in range(105))], "chunks")
    assert [len(each) for each in found[:100]] == list(range(4, 104))
    assert found[100:] == [["…"]] * 2


@pytest.mark.parametrize(
    ("key", "first", "cut"),
    [
        ("missing", [["b"]] * 100, 3),
        ("moderators", [["m"]] * 100, 3),
        ("holders", [sorted(f"k{n}" for n in range(count)) for count in range(3, 103)], 1),
    ],
)
def test_keys_of_a_loop(key, first, cut):
    calls = (dlg.give(f"k{n}", "assistant", "b", "a") for n in range(103))
    found = lists("dialogica", dlg.numbered([dlg.start(roles=dlg.MODERATED), *calls]), key)
    assert found == first + [["…"]] * cut


def test_a_list_that_is_empty_is_not_cut():
    calls = dlg.numbered([dlg.start(), *[dlg.turn("a", "a b c")] * 101])
    assert lists("dialogica", calls, "missing") == [[]] * 101
