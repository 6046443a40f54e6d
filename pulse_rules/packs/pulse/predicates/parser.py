"""Predicate text to a formula.

Nearly every manifest has a predicate, and loading a parser generator would slow every check, so
this small grammar is parsed by recursive descent.
"""

import re
from fractions import Fraction
from typing import NamedTuple, NoReturn

from .formula import KAPPA, Comparison, Formula, Scalar, join, negate

NAME = r"[^\W\d]\w*(?:\.\w+)*"
KAPPA_NAMES = frozenset({"kappa", "κ", "max_kappa", "topology.kappa"})

_TOKEN = re.compile(
    rf"""\s*(?:
      (?P<number>[-+]?(?:[0-9]{{1,99}}(?:\.[0-9]{{1,99}})?|\.[0-9]{{1,99}})(?:[eE][-+]?[0-9]{{1,3}})?)(?![\w.])
    | (?P<string>'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")
    | (?P<name>{NAME})
    | (?P<symbol><=|>=|==|!=|&&|\|\||\S)
    )""",
    re.VERBOSE | re.DOTALL,
)
_SPELLINGS = {
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "in": "in",
    "true": "true",
    "false": "false",
    **dict.fromkeys(("&&", "∧", "and"), "and"),
    **dict.fromkeys(("||", "∨", "or"), "or"),
    **dict.fromkeys(("!", "¬", "not"), "not"),
}
_MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_MAX_DEPTH = 64


class UnknownPredicateError(Exception):
    """The text is outside the grammar, or too hard to decide. The message says which."""


class _Token(NamedTuple):
    kind: str
    text: str


def parse(text: str, *, implied: str | None = None) -> Formula:
    """`implied` is the name that a comparison is about when it has no left side."""
    return _Parser(text, implied).whole()


def _tokens(text: str) -> list[_Token]:
    tokens = []
    for match in _TOKEN.finditer(text.rstrip()):
        kind = match.lastgroup or "symbol"
        word = match[kind]
        tokens.append(_Token(_SPELLINGS.get(word, word if kind == "symbol" else kind), word))
    return [*tokens, _Token("end", "")]


class _Parser:
    def __init__(self, text: str, implied: str | None) -> None:
        self._unread = _tokens(text)[::-1]
        self._implied = implied

    def whole(self) -> Formula:
        formula = self._disjunction(depth=0)
        self._expect("end", "`&&`, `||` or the end")
        return formula

    def _disjunction(self, depth: int) -> Formula:
        parts = [self._conjunction(depth)]
        while self._accept("or"):
            parts.append(self._conjunction(depth))
        return join(False, parts)

    def _conjunction(self, depth: int) -> Formula:
        parts = [self._factor(depth)]
        while self._accept("and"):
            parts.append(self._factor(depth))
        return join(True, parts)

    def _factor(self, depth: int) -> Formula:
        negated = False
        while self._accept("not"):
            negated = not negated
        if self._accept("("):
            if depth == _MAX_DEPTH:
                raise UnknownPredicateError(f"its parentheses nest more than {_MAX_DEPTH} deep")
            formula = self._disjunction(depth + 1)
            self._expect(")", "`)`")
        else:
            formula = self._comparison()
        return negate(formula) if negated else formula

    def _comparison(self) -> Formula:
        if self._next in ("number", "string", "true", "false"):
            constant = self._constant()
            relation = _MIRRORED[self._relation()]
            return _compare(self._name(), relation, constant)
        name = self._implied if self._implied and self._next != "name" else self._name()
        if self._accept("not"):
            return negate(self._membership(name))
        if self._next == "in":
            return self._membership(name)
        relation = self._relation()
        return _compare(name, relation, self._constant())

    def _membership(self, name: str) -> Formula:
        self._expect("in", "`in`")
        self._expect("[", "`[`")
        options = []
        while not self._accept("]"):
            options.append(_compare(name, "==", self._constant()))
            if self._next != "]":
                self._expect(",", "`,` or `]`")
        return join(False, options)

    def _name(self) -> str:
        name = self._expect("name", "a name")
        return KAPPA if name in KAPPA_NAMES else name

    def _relation(self) -> str:
        if self._next not in _MIRRORED:
            self._fail("a comparison such as `>` or `==`")
        return self._unread.pop().kind

    def _constant(self) -> Scalar:
        if self._next == "number":
            return Fraction(self._unread.pop().text)
        if self._next in ("true", "false"):
            return self._unread.pop().kind == "true"
        quoted = self._expect("string", "a number, a quoted string, true or false")
        return re.sub(r"""\\(['"\\])""", r"\1", quoted[1:-1])

    @property
    def _next(self) -> str:
        return self._unread[-1].kind

    def _accept(self, kind: str) -> bool:
        return self._next == kind and bool(self._unread.pop())

    def _expect(self, kind: str, description: str) -> str:
        if self._next != kind:
            self._fail(description)
        return self._unread.pop().text

    def _fail(self, expected: str) -> NoReturn:
        found = "the end" if self._next == "end" else f"`{self._unread[-1].text}`"
        raise UnknownPredicateError(f"expected {expected}, found {found}")


def _compare(name: str, relation: str, constant: Scalar) -> Comparison:
    if relation == "!=":
        return Comparison(name, "==", type(constant), constant, negated=True)
    if isinstance(constant, bool) and relation != "==":
        raise UnknownPredicateError("true and false have no order")
    return Comparison(name, relation, type(constant), constant)
