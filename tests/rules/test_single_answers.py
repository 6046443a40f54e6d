"""Some relations answer a question, and a report shows the answer that it reads last.

If a rule gave a second one, the report might still look right. So these tests count the answers.
"""

import importlib
from collections import Counter

import pytest

from ..analysis.samples import ignore, report_of, statuses
from ..builders import LINEAR, loop, phase

OVERUSED = "acme.v1.Note"

# By folder: how many leading columns of a relation put the question, and the cases to try.
QUESTIONS = {
    "rules.compat": (
        {"compat_verdict": 1, "bump": 1, "least_version": 1, "current": 1},
        [
            "a break outweighs what is undecided",
            "a degraded loop replaces itself",
            "a list in another order is a patch",
            "a token that never had a schema has no change of schema",
            "an output is added",
            "an output is removed",
        ],
    ),
    "packs": (
        {"verdict": 2},
        ["mnemoverse: slow planning", "dialogica: a sound log, with nulls and fields of its own"],
    ),
}


def answers_to(widths):
    return lambda model: Counter(
        (relation, row[:width])
        for relation, width in widths.items()
        for row in model.rows(relation)
    )


@pytest.mark.parametrize(("folder", "name"), [(f, n) for f in QUESTIONS for n in QUESTIONS[f][1]])
def test_no_question_has_two_answers(folder, name, watch_model):
    answers = watch_model(answers_to(QUESTIONS[folder][0]))
    importlib.import_module(f"tests.{folder}.test_cases").CASES[name].verify()
    assert set(answers[-1].values()) == {1}


@pytest.mark.parametrize(
    ("ignored", "status"), [("T16", "suppressed"), ("linear-token-lost", "fail")]
)
def test_a_test_with_ignored_findings_has_one_ruling(ignored, status, watch_model, folder, cli):
    emitter = phase("a:retrieve > b", emits=f"{LINEAR} {OVERUSED}")
    folder("a.json", loop(emitter, *(phase(p, takes=OVERUSED) for p in ("b > c", "c > a"))))
    folder("pulse-rules.toml", ignore("a.json", f"rules = ['{ignored}']"))
    answers = watch_model(answers_to({"ruling": 2}))
    assert statuses(report_of(cli, "check", "a.json")[1], "T16") == {"acme.main": status}
    assert set(answers[-1].values()) == {1}
