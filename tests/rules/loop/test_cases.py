import pytest

import pulse_rules
from pulse_rules.analysis.rulebook import compile_rulebook, parse_all
from pulse_rules.commands import pipeline
from pulse_rules.datalog.errors import DatalogError
from pulse_rules.packs.registry import find_pack, load_rulebook

from ...builders import fired_by_case_files, rules_in
from . import boundary_cases, declaration_cases, graph_cases, run_cases, token_cases

TYPICAL = declaration_cases.CASES | graph_cases.CASES | token_cases.CASES | run_cases.CASES
CASES = TYPICAL | boundary_cases.CASES
RULE_NAMES = sorted(
    {kind.rule for kind in load_rulebook().kinds.values() if not kind.is_about_event}
    - rules_in("compat/*.dl")
    - rules_in("choreography/*.dl")
    - rules_in("system/senders.dl")
    - rules_in("system/stuck.dl")
)
FIRED = {expected.rule for case in CASES.values() for expected in case.findings}
GRAPH_TESTS = [f"T{number}" for number in range(14, 20)]
PROOFS = sorted(
    kind.rule
    for kind in load_rulebook().kinds.values()
    if kind.test in GRAPH_TESTS and kind.rule in FIRED
)


def firing(rule):
    return next(case for case in CASES.values() if any(e.rule == rule for e in case.findings))


@pytest.mark.sampled(one_in=8)
@pytest.mark.parametrize("name", CASES)
def test_case(name, engine):
    CASES[name].verify(engine)


def test_every_rule_has_a_case_that_fires_it():
    assert sorted((FIRED | fired_by_case_files()) & set(RULE_NAMES)) == RULE_NAMES


@pytest.mark.parametrize("rule", PROOFS)
def test_a_loop_with_a_dangling_reference_is_not_judged_by_its_graph(rule):
    case = firing(rule)
    first, *others = case.documents
    unwired = first | {"closure": first["closure"] | {"from_phase": "nowhere"}}
    report = pulse_rules.check(unwired, *others)
    assert {each.test for each in report.findings if each.severity == "error"} == {"T13"}
    assert {report.subjects[0].tests[test] for test in GRAPH_TESTS} == {"skipped"}


@pytest.fixture(scope="module")
def files():
    paths = find_pack("pulse").rule_files()
    return parse_all({name: path.read_text("utf-8") for name, path in paths.items()})


@pytest.mark.slow
@pytest.mark.parametrize("rule", sorted(FIRED))
def test_a_finding_disappears_with_its_rule(rule, monkeypatch):
    book, relation = load_rulebook(), rule.replace("-", "_")
    old = book.program.stratum_of[relation]
    new = old._replace(rules=())
    program = book.program._replace(
        strata=[new if each is old else each for each in book.program.strata],
        stratum_of={**book.program.stratum_of, relation: new},
    )
    monkeypatch.setattr(pipeline, "load_rulebook", lambda _: book._replace(program=program))
    case = firing(rule)
    others = {expected.rule for expected in case.findings} - {rule}
    assert set(pulse_rules.check(*case.documents, **case.options).counts) == others


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('@warn(message: "x") odd(M) :- manifest(M).', "did you mean `warning`?"),
        ('@warning(help: "x") odd(M) :- manifest(M).', "with a `message`"),
        ('@warning(message: "x", hlp: "y") odd(M) :- manifest(M).', "did you mean `help`?"),
        ('@warning(message: "{Phase}") odd(M) :- manifest(M).', "unknown variable `Phase`"),
        ('@warning(message: "x") odd(Id) :- claims_id(_, Id).', "first column of a finding"),
        ('@warning(message: "x") unreachable_phase(M, "") :- manifest(M).', "not declare it open"),
        ('@error(message: "x") unregistered_token(M, "") :- manifest(M).', "same test"),
        ('@warning(message: "x", tags: "gates") odd(M) :- manifest(M).', "did you mean `gate`?"),
    ],
)
def test_a_faulty_annotation_is_refused_at_its_line(text, message, files):
    with pytest.raises(DatalogError) as caught:
        compile_rulebook(files | parse_all({"own.dl": text}))
    assert caught.value.position[:2] == ("own.dl", 1)
    assert message in caught.value.message
