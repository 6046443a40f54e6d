import pytest

from pulse_rules.datalog.engines import evaluate
from pulse_rules.datalog.errors import DatalogError
from pulse_rules.datalog.guards import (
    TWIN,
    guarded_relations,
    unguarded,
    with_twins,
    without_guards,
    without_marked,
)
from pulse_rules.datalog.parser import parse
from pulse_rules.datalog.printing import show_literal
from pulse_rules.datalog.proofs import Fact, Proofs

from .support import GRAPH, model, program

PATHS = f"""{GRAPH}
.input wanted(node: int)
path(A, B) :- @speed wanted(A), edge(A, B).
path(A, C) :- path(A, B), edge(B, C).
out(A, B) :- path(A, B), wanted(A).
above(B) :- out(_, B), path(_, B).
source(A) :- edge(A, _).
"""
INPUTS = {"edge": [(1, 2), (2, 3)], "wanted": [(2,)]}
EVERY_PATH = [(1, 2), (1, 3), (2, 3)]


def rule(text):
    [parsed] = parse(text, "test.dl")
    return parsed


def spelt(body):
    return [show_literal(literal, {}) for literal in body]


@pytest.mark.parametrize("guard", ["r(X)", "!r(X)", "X > 1", "N = count : { r(X) }"])
def test_any_literal_of_a_body_may_be_marked(guard):
    marked = rule(f"p(X) :- q(X), @speed {guard}, s(X).")
    assert spelt(marked.body) == spelt(rule(f"p(X) :- q(X), {guard}, s(X).").body)
    assert spelt(marked.unguarded) == ["q(X)", "s(X)"]


def test_a_rule_with_no_mark_is_its_own_unguarded_form():
    plain = rule("@visit(X) p(X) :- q(X).")
    assert plain.unguarded is None
    assert unguarded(plain) is plain


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("p(A) :- edge(A, _), @sped edge(_, A).", "did you mean `speed`?"),
        ("p(A) :- edge(A, _), @speed.", "found `.`"),
        ("p(N) :- N = count : { edge(A, _), @speed edge(_, A) }.", "found `@`"),
        ("p(A) :- @speed edge(A, _).", "`A` is used in the head"),
        ("p(A) :- edge(A, _), @speed edge(A, B), !edge(B, A).", "`B` is used in a negation"),
        ("p(A) :- edge(A, _), @speed edge(A, B), B > 1.", "`B` is used in an expression"),
        ("@visit(B) p(A) :- edge(A, _), @speed edge(A, B).", "`B` is used in @visit"),
    ],
)
def test_a_faulty_guard_is_refused_at_its_line(text, message):
    with pytest.raises(DatalogError) as caught:
        program(GRAPH + text)
    assert caught.value.position.line == 2
    assert message in caught.value.message


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("p(X) :- @speed g(X, _), q(X).", "p(X) :- q(X)."),
        ("p(X) :- q(X), @speed g(X).", "p(X) :- q(X)."),
        ("p(X) :- q(X), @speed !g(X, 1), !r(X).", "p(X) :- q(X), !r(X)."),
        ("p(X) :- @speed g(X), q(X), @speed h(X), @speed X > 1.5.", "p(X) :- q(X)."),
        ("p(1) :- @speed g(_).", "p(1)."),
        ("p(X) :- q(X), @speed N = count : { g(X, Y), h(Y) }, r(X).", "p(X) :- q(X), r(X)."),
        ('p(X) :- @speed g("a, (b", "\\", c"), q(X).', "p(X) :- q(X)."),
        (
            'p(":-") :- q("a@b, 5%") as "@speed", @speed g().',
            'p(":-") :- q("a@b, 5%") as "@speed".',
        ),
        ("p(X) :- q(X),  % Only g, @speed (mostly.\n    @speed g(X).", "p(X) :- q(X)."),
        ("@visit(X) p(X) :- @speed g(X), q(X).", "p(X) :- q(X)."),
        ('p(X) :-\n    q(X, "@speed").  % as is', 'p(X) :-\n    q(X, "@speed").'),
    ],
)
def test_the_text_of_a_rule_is_shown_without_its_guards(text, plain):
    assert without_marked(rule(text)) == plain
    assert without_marked(unguarded(rule(text))) == plain


def test_a_guard_keeps_a_helper_short_and_an_output_whole(engine):
    guarded = model(PATHS, engine, **INPUTS)
    stripped = evaluate(without_guards(program(PATHS)), INPUTS, engine)
    assert (guarded.rows("path"), sorted(stripped.rows("path"))) == ([(2, 3)], EVERY_PATH)
    assert guarded.rows("out") == stripped.rows("out") == [(2, 3)]


def test_a_guard_is_no_premise_and_places_nothing():
    proofs = Proofs(model(PATHS, **INPUTS), [goal := Fact("path", (2, 3))], "all")
    assert list(proofs.premises()) == [Fact("edge", (2, 3))]
    assert proofs.anchor(goal) == (Fact("edge", (2, 3)), None)


def test_whatever_reads_a_guarded_relation_is_guarded_unless_it_is_an_output():
    assert guarded_relations(program(PATHS), ()) == {"path", "out", "above"}
    assert guarded_relations(program(PATHS), {"out"}) == {"path", "above"}


def test_a_twin_has_every_fact_and_leaves_its_relation_short(engine):
    twinned = with_twins(program(PATHS), ["path", "source"], {"path", "above"})
    assert {name for name in twinned.relations if name.endswith(TWIN)} == {"path" + TWIN}
    facts = evaluate(twinned, INPUTS, engine)
    assert (facts.rows("path"), sorted(facts.rows("path" + TWIN))) == ([(2, 3)], EVERY_PATH)


def test_no_guard_lies_below_a_twin_that_a_later_question_reuses():
    asked = with_twins(program(PATHS), ["above"], {"path", "above"})
    explained = with_twins(asked, ["above"], guarded_relations(asked, ()))
    assert explained.strata == asked.strata
    assert "above" + TWIN not in guarded_relations(explained, ())


def test_a_first_atom_of_wildcards_is_only_asked_whether_it_has_a_row(engine):
    text = GRAPH + ".input node(id: int)\nout(X) :- edge(_, _), node(X)."
    assert model(text, engine, edge=[(1, 2), (2, 3)], node=[(7,)]).rows("out") == [(7,)]
    assert model(text, engine, edge=[], node=[(7,)]).rows("out") == []
