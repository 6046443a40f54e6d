"""Some relations answer a question, and a report shows the answer that it reads last.

If a rule gave a second one, the report might still look right. So these tests count the answers.
"""

import importlib
from collections import Counter

import pytest

from pulse_rules.checking import subjects

# By folder: how many leading columns of a relation put the question, and the cases to try.
QUESTIONS = {
    "compat": (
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
        ["mnemoverse: slow planning", "dialogica: a turn before its loop starts"],
    ),
}


@pytest.mark.parametrize(
    ("folder", "name"), [(folder, name) for folder in QUESTIONS for name in QUESTIONS[folder][1]]
)
def test_no_question_has_two_answers(folder, name, monkeypatch):
    answers, per_document = Counter(), subjects._per_document

    def counting(model, *arguments):
        answers.clear()
        for relation, width in QUESTIONS[folder][0].items():
            answers.update((relation, row[:width]) for row in model.rows(relation))
        return per_document(model, *arguments)

    monkeypatch.setattr(subjects, "_per_document", counting)
    importlib.import_module(f"tests.{folder}.test_cases").CASES[name].verify()
    assert set(answers.values()) == {1}
