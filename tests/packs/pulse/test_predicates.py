import json
import operator
from itertools import combinations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pulse_rules.ordering import version_rank
from pulse_rules.packs.pulse.lowering.values import forms_of
from pulse_rules.packs.pulse.predicates.questions import Predicate, can_hold


def answer(text, *failing, about_kappa=False):
    return can_hold((Predicate(text, about_kappa),), tuple(map(Predicate, failing)))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("kappa > 0", "κ ≥ 1"),
        ("max_kappa < 1", "topology.kappa == 0"),
        ("kappa != 0", "0.5 < kappa"),
        ("a ≤ 1 ∧ ¬(b == 2 ∨ c == 3)", "a <= 1 and not b == 2 && !(c == 3)"),
        ("a == 1 or b == 1 and c == 1", "a == 1 || (b == 1 && c == 1)"),
        ("s in ['x', \"y\"]", "s == 'x' || s == 'y'"),
        ("s not in ['x']", "!!(s != 'x')"),
        ("s == 'it\\'s'", 's == "it\'s"'),
        ("ok != true", "ok == false"),
        ("x == 1e3", "x == 1000.0"),
    ],
)
def test_equivalent_spellings(one, other):
    assert answer(one).outcome == "satisfiable"
    assert answer(one, other).outcome == answer(other, one).outcome == "unsatisfiable"


@pytest.mark.parametrize(
    ("text", "witness"),
    [
        ("kappa > 0 && kappa < 1", None),
        ("x > 0 && x < 1", "x = 0.5"),
        ("x > 0.1 && x < 0.10000000000000000002", "x = 0.10000000000000000001"),
        ("kappa > 9007199254740992 && kappa < 9007199254740994", "kappa = 9007199254740993"),
        ("x == 1 && x == true", None),
        ("x == 1 && x == '1'", None),
        ("s not in ['a', 'other']", 's = "other1"'),
        ("s > 'a' && s < 'b'", 's = "aa"'),
        ("s < ''", None),
        ("a.b < -1 && ok == false", "a.b = -2, ok = false"),
    ],
)
def test_answers_are_exact_and_come_with_values(text, witness):
    assert answer(text) == (("satisfiable", witness) if witness else ("unsatisfiable", ""))


def test_only_requires_kappa_may_leave_out_its_left_side():
    assert answer("> 1 && not in [2] && < 5", about_kappa=True).detail == "kappa = 3"
    assert answer("kapa > 1", about_kappa=True) == ("unknown", "it is about `kapa`, not about κ")
    assert answer("> 1").outcome == "unknown"


@pytest.mark.parametrize(
    "text",
    [
        *("((( ==", "a", "a = 1", "a == b", "a + 1 > 2", "0 < a < 2", "a > true", "a in 'x'"),
        *("a == 'open", "a > 1)", "f(a) > 1", "a > 1e9999", "a == 1.2.3", "(" * 2000 + "a > 1"),
    ],
)
def test_anything_else_is_unknown_with_a_reason(text):
    outcome, reason = answer(text)
    assert outcome == "unknown"
    assert reason


def test_a_long_predicate_is_decided_and_a_hard_one_gives_up(monkeypatch):
    clauses = " && ".join(f"(a{n} > 0 || b{n} > 0)" for n in range(150))
    assert answer(f"{clauses} && (z > 1 || z > 2) && (z < 0 || z < 1)").outcome == "unsatisfiable"
    monkeypatch.setattr("pulse_rules.packs.pulse.predicates.solver._MAX_COMPARISONS_VISITED", 500)
    apart = (
        f"(p{i} != {h} || p{j} != {h})" for i, j in combinations(range(5), 2) for h in range(4)
    )
    pigeons = " && ".join([*(f"p{i} in [0, 1, 2, 3]" for i in range(5)), *apart])
    assert answer(pigeons) == ("unknown", "it has too many combinations to decide")


RELATIONS = {"<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne}
FORMULAS = st.recursive(
    st.tuples(
        st.sampled_from(["kappa", "x"]), st.sampled_from(list(RELATIONS)), st.integers(-1, 3)
    ),
    lambda inner: (
        st.tuples(st.just("not"), inner) | st.tuples(inner, st.sampled_from(["and", "or"]), inner)
    ),
    max_leaves=8,
)


def spell(formula):
    return f"({' '.join(map(spell, formula))})" if isinstance(formula, tuple) else str(formula)


def holds(formula, values):
    if formula[0] == "not":
        return not holds(formula[1], values)
    left, word, right = formula
    if word in RELATIONS:
        return RELATIONS[word](values.get(left, 0), right)
    return (all if word == "and" else any)(holds(side, values) for side in (left, right))


@given(FORMULAS, FORMULAS)
def test_implication_agrees_with_brute_force(premise, conclusion):
    def refutes(values):
        return holds(premise, values) and not holds(conclusion, values)

    grid = product(range(6), (half / 2 for half in range(-5, 10)))
    outcome, witness = answer(spell(premise), spell(conclusion))
    assert (outcome == "satisfiable") == any(refutes({"kappa": k, "x": x}) for k, x in grid)
    if outcome == "satisfiable":
        pairs = (pair.split(" = ") for pair in witness.split(", "))
        assert refutes({name: json.loads(value) for name, value in pairs})


@pytest.mark.parametrize("text", ["500ms", "1h", "1h30m", "2 days", "weekly", "PT5M", "P1DT0.5S"])
def test_durations(text):
    assert "duration" in forms_of(text)


@pytest.mark.parametrize("value", ["banana", "", "5", 5, "0s", "-1h", "P", "PT", "1h!", None])
def test_what_is_no_duration(value):
    assert "duration" not in forms_of(value)


def test_versions_order_as_numbers():
    versions = ["0.9.9", "1.2.0", "1.9.0", "01.10.0", "1.10.10", "10.0.0"]
    assert sorted(set(versions), key=version_rank) == versions
