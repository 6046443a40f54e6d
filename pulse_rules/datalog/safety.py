"""Orders a rule's body so that every variable is bound before it is used, or refuses the rule."""

from collections.abc import Iterable, Sequence, Set

from .errors import DatalogError, Position
from .syntax import (
    Aggregate,
    Assignment,
    Atom,
    Call,
    Condition,
    Cutoff,
    Literal,
    Negation,
    Rule,
    Variable,
    names_of,
    terms_of,
)

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


def make_safe(rule: Rule) -> Rule:
    """The same rule with its body scheduled, and with only variables and constants in its head."""
    body = [_scope_aggregate(literal, rule) for literal in rule.body]
    terms = list(rule.head.terms)
    for index, term in enumerate(terms):
        if isinstance(term, Call):
            terms[index] = result = Variable(f"Column#{index + 1}")
            body.append(Condition(Call("=", (result, term)), rule.position))
    ordered = schedule(body)
    _require_bound(names_of(terms), bound_by(ordered), rule.position, "the head")
    for annotation in rule.annotations:
        place = f"@{annotation.name}"
        _require_bound(set(annotation.variables), bound_by(ordered), annotation.position, place)
    if (plain := rule.unguarded) is not None:
        plain = make_safe(rule._replace(body=plain, unguarded=None)).body
    return rule._replace(head=rule.head._replace(terms=tuple(terms)), body=ordered, unguarded=plain)


def schedule(body: Sequence[Literal], first: Sequence[Literal] = ()) -> tuple[Literal, ...]:
    """Keep the written order where it is safe, but test early and put off cross products."""
    waiting = list(body)
    ordered = list(first)
    bound = bound_by(first)
    while waiting:
        candidates = [
            (_urgency(runnable, bound), index, runnable)
            for index, literal in enumerate(waiting)
            if (runnable := _runnable(literal, bound)) is not None
        ]
        if not (candidates := candidates or _generators(waiting, bound)):
            raise _unbound(waiting, bound)
        _, index, chosen = min(candidates, key=lambda candidate: candidate[:2])
        del waiting[index]
        ordered.append(chosen)
        bound |= bound_by([chosen])
    return tuple(ordered)


def bound_by(body: Iterable[Literal]) -> set[str]:
    binders = (literal for literal in body if not isinstance(literal, Negation | Condition))
    return {name for literal in binders for name in names_of(terms_of(literal))}


def _needs(literal: Literal) -> set[str]:
    """The variables that must be bound before a literal can run."""
    if isinstance(literal, Aggregate):
        return names_of(literal.outer_terms)
    terms = terms_of(literal)
    if isinstance(literal, Atom):
        return names_of(term for term in terms if isinstance(term, Call))
    if isinstance(literal, Negation):
        return names_of(t for t in terms if not (isinstance(t, Variable) and t.is_wildcard))
    return names_of(terms)


def _runnable(literal: Literal, bound: Set[str]) -> Literal | None:
    if _needs(literal) <= bound:
        return literal
    if isinstance(literal, Condition) and literal.test.function == "=":
        left, right = literal.test.arguments
        for target, value in ((left, right), (right, left)):
            if isinstance(target, Variable) and names_of([value]) <= bound:
                return Assignment(target, value, literal.position)
    return None


def _generators(waiting: Sequence[Literal], bound: Set[str]) -> list[tuple[int, int, Literal]]:
    """The aggregates that can bind all their own keys, for when nothing else can run."""
    return [
        (0, index, literal._replace(binds_keys=True))
        for index, literal in enumerate(waiting)
        if isinstance(literal, Aggregate) and not literal.cutoff and bound.isdisjoint(literal.keys)
    ]


def _urgency(literal: Literal, bound: Set[str]) -> int:
    if not isinstance(literal, Atom):
        return 0
    return 1 if names_of(literal.terms) & bound else 2


def _scope_aggregate(literal: Literal, rule: Rule) -> Literal:
    """A variable that an aggregate shares with the rest of its rule is a grouping key."""
    if not isinstance(literal, Aggregate):
        return literal
    outside = names_of(term for other in (rule.head, *rule.body) for term in terms_of(other))
    cutoff, rest = _split_cutoff(literal.body, outside)
    body = schedule(rest)
    inside = bound_by(body)
    if literal.value is not None:
        _require_bound({literal.value.name}, inside, literal.position, f"`{literal.function}`")
    return literal._replace(body=body, keys=tuple(sorted(inside & outside)), cutoff=cutoff)


def _split_cutoff(
    body: Sequence[Literal], outside: Set[str]
) -> tuple[Cutoff | None, list[Literal]]:
    """Takes out the first comparison of an inner variable with a term that is bound outside."""
    inside = bound_by(body)
    for literal in body:
        if isinstance(literal, Condition) and (operator := literal.test.function) in _MIRRORED:
            left, right = literal.test.arguments
            for inner, test, outer in ((left, operator, right), (right, _MIRRORED[operator], left)):
                needed = names_of([outer])
                is_inner = isinstance(inner, Variable) and inner.name in inside
                if is_inner and needed <= outside and not needed <= inside:
                    assert isinstance(inner, Variable)
                    return Cutoff(inner, test, outer), [
                        each for each in body if each is not literal
                    ]
    return None, list(body)


def _require_bound(names: Set[str], bound: Set[str], position: Position, place: str) -> None:
    if missing := sorted(names - bound):
        raise _unsafe(missing[0], position, place)


def _unbound(waiting: Sequence[Literal], bound: Set[str]) -> DatalogError:
    literal = waiting[0]
    place = {Negation: "a negation", Aggregate: "an aggregate"}.get(type(literal), "an expression")
    # A variable that only stands for a head expression sorts after those that the author wrote.
    name = min(_needs(literal) - bound, key=lambda name: ("#" in name, name))
    return _unsafe(name, literal.position, place)


def _unsafe(name: str, position: Position, place: str) -> DatalogError:
    if Variable(name).is_wildcard:
        return DatalogError("unsafe", position, f"`_` cannot stand in {place}")
    message = f"`{name}` is used in {place}, but no positive atom beside it binds it"
    return DatalogError("unsafe", position, message)
