from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pulse_rules.datalog.proofs import Fact, Proofs, written_atoms

from .support import GRAPH, model

WALKS = f"""{GRAPH}
    @visit(A, B) walk(A, B) :- edge(A, B) as "first edge".
    @visit(C) walk(A, C) :- walk(A, B), edge(B, C).
    leaves(A) :- edge(A, _).
    @visit out(A) :- walk(A, B), !leaves(B), leaves(A).
"""


@settings(max_examples=30)
@given(edges=st.sets(st.tuples(st.integers(0, 7), st.integers(0, 7)), min_size=1, max_size=16))
@pytest.mark.slow
def test_every_trail_is_a_shortest_path(edges):
    hops = dict.fromkeys(edges, 1)
    for length in range(2, 9):
        for a, c in [(a, c) for a, b in hops for source, c in edges if source == b]:
            hops.setdefault((a, c), length)
    goals = [Fact("walk", pair) for pair in hops]
    proofs = Proofs(model(WALKS, edge=sorted(edges)), goals, "spine")
    for goal in goals:
        trail = proofs.trail(goal)
        assert (trail[0], trail[-1]) == goal.row
        assert set(pairwise(trail)) <= edges
        assert len(trail) - 1 == hops[goal.row]


def test_the_nearest_of_several_instances_is_chosen(engine):
    edges = [(1, 2), (2, 3), (3, 4), (2, 9)]
    goal = Fact("out", (1,))
    proofs = Proofs(model(WALKS, engine, edge=edges), [goal], "spine")
    assert proofs.trail(goal) == [1, 2, 9]
    assert proofs.anchor(goal) == (Fact("edge", (1, 2)), "first edge")


def test_only_a_complete_proof_covers_side_premises():
    walks, goal = model(WALKS, edge=[(1, 2)]), Fact("out", (1,))
    assert Fact("leaves", (1,)) not in Proofs(walks, [goal], "spine").steps
    assert Fact("leaves", (1,)) in Proofs(walks, [goal], "all").steps


def test_a_proof_through_mutual_and_doubling_recursion_ends_at_inputs(engine):
    rules = f"""{GRAPH} .decl even(a: int, b: int)
        odd(A, B) :- edge(A, B).
        odd(A, C) :- even(A, B), odd(B, C).
        even(A, C) :- odd(A, B), odd(B, C).
        out(N + 1) :- even(0, 0), N = count : {{ odd(0, _) }}.
    """
    edges = [(n, (n + 1) % 5) for n in range(5)]
    proofs = Proofs(model(rules, engine, edge=edges), [Fact("out", (6,))], "all")

    def leaves(fact):
        if fact.relation == "edge":
            return [fact.row]
        step = proofs.steps[fact]
        assert step.premise(step.rule.head) == fact
        return [row for atom in written_atoms(step.rule) for row in leaves(step.premise(atom))]

    assert leaves(Fact("out", (6,))) == edges * 2


def test_a_fact_that_does_not_hold_gets_no_proof():
    goal = Fact("walk", (2, 1))
    assert goal not in Proofs(model(WALKS, edge=[(1, 2)]), [goal], "all").steps


def test_a_proof_may_be_deeper_than_the_python_stack():
    goal = Fact("out", (0,))
    chain = model(
        f"{GRAPH} @visit(A) out(A) :- edge(A, 1500). @visit(A) out(A) :- out(B), edge(A, B).",
        edge=[(n, n + 1) for n in range(1500)],
    )
    assert Proofs(chain, [goal], "all").trail(goal) == list(range(1499, -1, -1))
