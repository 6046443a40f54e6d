"""A speed guard changes no output, and no explanation shows one."""

from functools import cache

import pytest

import pulse_rules
from pulse_rules.analysis.rulebook import possible_without
from pulse_rules.commands import pipeline
from pulse_rules.commands.query.explanations import explain
from pulse_rules.commands.query.goals import answers
from pulse_rules.commands.query.session import open_session
from pulse_rules.commands.request import Request
from pulse_rules.datalog.guards import without_guards
from pulse_rules.datalog.parser import parse
from pulse_rules.packs.registry import load_rulebook

from ..builders import loop
from ..packs import test_cases as pack_cases
from .choreography import test_cases as choreography_cases
from .compat import test_cases as compat_cases
from .loop import test_cases as loop_cases
from .trace import test_cases as trace_cases

CASES = {
    f"{folder}: {name}": case
    for folder, module in {
        "loop": loop_cases,
        "trace": trace_cases,
        "compat": compat_cases,
        "choreography": choreography_cases,
        "packs": pack_cases,
    }.items()
    for name, case in module.CASES.items()
}
HEALTHY = loop("a:retrieve > b", "b > a")
STUCK = loop("a:retrieve > b x", "b > a", "x > y", "y > x", closure="b a")


@cache
def stripped(pack):
    book = load_rulebook(pack)
    return book._replace(program=without_guards(book.program))


@pytest.fixture
def no_guards(monkeypatch):
    monkeypatch.setattr(pipeline, "load_rulebook", stripped)


def guarded_rules(program):
    rules = (rule for stratum in program.strata for rule in stratum.rules)
    return {rule.position[:2]: rule for rule in rules if rule.unguarded is not None}


def assert_guards_are_hidden(steps):
    """Some step must be of a guarded rule, or there is nothing to hide."""
    rules = guarded_rules(load_rulebook().program)
    by_step = [(s, rules.get((s.rule_location.path, s.rule_location.line))) for s in steps]
    assert any(rule for _, rule in by_step)
    for step, rule in by_step:
        assert "@" not in " ".join([step.fact, step.rule, *(p.text for p in step.premises)])
        if rule:
            [shown] = parse(step.rule, "shown.dl")
            assert len(shown.body) == len(step.premises) == len(rule.unguarded) < len(rule.body)


@pytest.mark.slow
@pytest.mark.usefixtures("no_guards")
@pytest.mark.parametrize("name", CASES)
def test_a_case_holds_with_no_guards(name):
    CASES[name].verify()


@pytest.mark.parametrize("pack", ["pulse", "mnemoverse"])
def test_stripping_leaves_no_guard(pack):
    assert guarded_rules(load_rulebook(pack).program)
    assert not guarded_rules(stripped(pack).program)


def test_stripping_gives_a_helper_more_facts_and_the_same_report(watch_model, request):
    sizes = watch_model(lambda model: model.size("can_end"))
    report = pulse_rules.check(HEALTHY)
    request.getfixturevalue("no_guards")
    assert pulse_rules.check(HEALTHY) == report
    assert (sizes[0], sizes[-1]) == (0, 2)


def test_no_guard_decides_which_command_reports_a_finding():
    guarded, plain = (
        {name: each & book.kinds.keys() for name, each in possible_without(book.program).items()}
        for book in (load_rulebook(), stripped("pulse"))
    )
    assert guarded == plain


def test_a_query_sees_the_facts_that_a_guard_leaves_out():
    assert pulse_rules.query('can_end("acme.main", P)', HEALTHY) == [{"P": "a"}, {"P": "b"}]


def test_sql_sees_the_facts_that_a_guard_leaves_out(sql, folder):
    rows = sql("SELECT phase_id FROM can_end ORDER BY 1", folder("a.json", HEALTHY))
    assert rows == [("a",), ("b",)]


def test_the_derivation_of_a_finding_shows_no_guard():
    [finding] = (f for f in pulse_rules.check(STUCK, explain=True).findings if f.test == "T15")
    assert_guards_are_hidden(finding.derivation)


def test_the_derivation_of_a_finding_about_an_event_shows_no_guard():
    cases = trace_cases.CASES.values()
    case = next(c for c in cases if any(e.rule == "token-crosses-workspaces" for e in c.findings))
    findings = case.run(explain=True).findings
    assert_guards_are_hidden([step for finding in findings for step in finding.derivation])


@pytest.mark.parametrize(
    ("goal", "manifest", "holds"),
    [
        ('can_end("acme.main", "a")', HEALTHY, True),
        ('stuck_cycle("acme.main", _)', STUCK, True),
        ('stuck("acme.main", "nowhere")', HEALTHY, False),
        ('stuck("acme.main", "a")', HEALTHY, False),
    ],
)
def test_why_and_why_not_show_no_guard(goal, manifest, holds):
    explanation = pulse_rules.why(goal, manifest)
    assert explanation.holds == holds
    assert_guards_are_hidden(explanation.steps)
    assert "cyclic" not in repr(explanation)


def test_an_earlier_query_leaves_no_guard_for_a_later_explanation():
    with open_session(Request([HEALTHY])) as (session, _):
        assert answers(session, 'stuck_cycle("acme.main", Cycle)').rows == []
        assert "cyclic" not in repr(explain(session, 'stuck_cycle("acme.main", _)'))


def test_a_users_rule_over_a_guarded_finding_is_explained_in_its_own_words(folder):
    rules = folder("own.dl", "caught(L, V) :- stuck_cycle(L, V, _).")
    explanation = pulse_rules.why('caught("acme.main", _)', HEALTHY, rules=rules)
    assert [step.fact.partition("(")[0] for step in explanation.steps][:2] == [
        "caught",
        "stuck_cycle",
    ]
    assert "V0" not in repr(explanation)
