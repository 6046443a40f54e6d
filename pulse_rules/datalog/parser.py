"""Program text to statements."""

import json
import math
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from lark import Lark, Token, UnexpectedInput, UnexpectedToken
from lark.exceptions import VisitError
from lark.visitors import Transformer_NonRecursive, v_args

from .builtins import FUNCTIONS, INT_RANGE
from .errors import DatalogError, Position, unknown_name
from .syntax import (
    Aggregate,
    Annotation,
    Atom,
    Call,
    Column,
    Condition,
    Constant,
    Export,
    Literal,
    Negation,
    Relation,
    Rule,
    Statement,
    Term,
    TypeDeclaration,
    Variable,
)

# Later stages walk terms recursively.
_MAX_TERM_DEPTH = 64

_GUARD_MARK = "speed"
_TERMINAL_NAMES = {
    "NAME": "a lower-case name",
    "VARIABLE": "a capitalised variable",
    "NUMBER": "a number",
    "STRING": "a string in double quotes",
    "BOOLEAN": "true or false",
    "COMPARATOR": "a comparison",
    "PRODUCT": "`*`",
    "$END": "the end of the text",
}
_HINTS = {
    "'\u2018\u2019\u201c\u201d`": 'text goes in plain double quotes, "like this"',
    "#": "a comment starts with %",
    ";|": "for `or`, write two rules with the same head",
    "&": "for `and`, write a comma",
    "\\~": "for `not`, write `!`",
}


class _Guard(NamedTuple):
    literal: Literal


def parse(text: str, path: str) -> list[Statement]:
    return list(_parse(text, path, "start"))


def parse_goal(text: str, path: str) -> tuple[Literal, ...]:
    """The body of a rule, on its own."""
    return tuple(_parse(text, path, "goal"))


def _parse(text: str, path: str, start: str) -> Any:
    try:
        return _Builder(text, path).transform(_parser().parse(text, start))
    except UnexpectedInput as error:
        raise _syntax_error(error, text, path) from None
    except VisitError as error:
        raise error.orig_exc from None


@cache
def _parser() -> Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", start=["start", "goal"])


def _syntax_error(error: UnexpectedInput, text: str, path: str) -> DatalogError:
    if isinstance(error, UnexpectedToken):
        found = _TERMINAL_NAMES["$END"] if error.token.type == "$END" else f"`{error.token}`"
        # A speed guard is seldom what is missing.
        wanted = set(error.accepts or error.expected)
        expected = sorted(
            _TERMINAL_NAMES.get(name) or f"`{_parser().get_terminal(name).pattern.value}`"
            for name in (wanted - {"AT"} if "BANG" in wanted else wanted)
        )
        message = f"expected {' or '.join(expected)}, found {found}"
        if expected == ["`(`"] and error.token == "-":
            message += "; a relation has `_` where its rule's name has `-`"
        elif expected == ["`(`"]:
            message += "; a variable starts with a capital, and text goes in double quotes"
    elif (character := text[error.pos_in_stream or 0]) == '"':
        message = "this string is not closed on its line"
    else:
        hint = next((f"; {text}" for some, text in _HINTS.items() if character in some), "")
        message = f"unexpected character {character!r}{hint}"
    return DatalogError("syntax", Position(path, error.line, error.column), message)


def _depth(term: Term) -> int:
    return 1 + max(map(_depth, term.arguments), default=0) if isinstance(term, Call) else 0


@v_args(inline=True)
class _Builder(Transformer_NonRecursive[Token, Any]):
    """One method for each rule of grammar.lark."""

    def __init__(self, text: str, path: str) -> None:
        super().__init__()
        self._text = text
        self._path = path
        self._wildcards = count(1)
        self._offsets: dict[Position, int] = {}

    def _at(self, token: Token) -> Position:
        position = Position(self._path, token.line or 1, token.column or 1)
        self._offsets[position] = token.start_pos or 0
        return position

    def _unquote(self, token: Token) -> str:
        try:
            text: str = json.loads(token, strict=False)
            text.encode()
        except ValueError:
            raise DatalogError("syntax", self._at(token), f"bad escape in {token}") from None
        return text

    def _apply(self, function: str, arguments: tuple[Term, ...], position: Position) -> Call:
        call = Call(function, arguments)
        if _depth(call) > _MAX_TERM_DEPTH:
            message = f"this expression is nested more than {_MAX_TERM_DEPTH} deep"
            raise DatalogError("limit", position, message)
        return call

    def start(self, *parts: Statement | list[Export]) -> list[Statement]:
        return [each for part in parts for each in (part if isinstance(part, list) else [part])]

    def goal(self, body: tuple[Literal, ...], *_end: Token) -> tuple[Literal, ...]:
        return body

    def type_declaration(self, name: Token, base: Token) -> TypeDeclaration:
        return TypeDeclaration(str(name), str(base), self._at(name))

    def alias(self, name: Token, base: Token) -> TypeDeclaration:
        return self.type_declaration(name, base)._replace(is_alias=True)

    def export(self, *names: Token) -> list[Export]:
        return [Export(str(name), False, self._at(name)) for name in names]

    def open(self, *names: Token) -> list[Export]:
        return [each._replace(is_open=True) for each in self.export(*names)]

    def guard(self, mark: Token, literal: Literal) -> _Guard:
        if mark != _GUARD_MARK:
            raise unknown_name("mark", str(mark), [_GUARD_MARK], self._at(mark))
        return _Guard(literal)

    def input(
        self, name: Token, columns: tuple[Column, ...], key: tuple[Token, ...] | None
    ) -> Relation:
        names = tuple(map(str, key or ()))
        return Relation(str(name), columns, self._at(name), is_input=True, declared_key=names)

    def derived(
        self, name: Token, columns: tuple[Column, ...], keep: Token | None, most: Token | None
    ) -> Relation:
        if most is not None and not (most.isdecimal() and len(most) < 10 and columns and not keep):
            message = ".most takes a whole number, and needs a first column and no .keep"
            raise DatalogError("declaration", self._at(most), message)
        limit = None if most is None else int(most)
        return Relation(str(name), columns, self._at(name), keep=keep and str(keep), most=limit)

    def _sequence(self, *items: object) -> tuple[object, ...]:
        return items

    columns = key = annotations = body = guarded_body = _sequence

    def column(self, name: Token, type_name: Token) -> Column:
        return Column(str(name), str(type_name))

    def rule(
        self,
        annotations: tuple[Annotation, ...],
        head: Atom,
        body: tuple[Literal | _Guard, ...] | None,
        end: Token,
    ) -> Rule:
        text = self._text[self._offsets[head.position] : end.end_pos]
        whole = tuple(each.literal if isinstance(each, _Guard) else each for each in body or ())
        plain = tuple(each for each in body or () if not isinstance(each, _Guard))
        return Rule(head, whole, annotations, text, plain if len(plain) < len(whole) else None)

    def annotation(self, name: Token, *settings: Token | tuple[str, str]) -> Annotation:
        variables = tuple(str(each) for each in settings if isinstance(each, Token))
        options = dict(each for each in settings if isinstance(each, tuple))
        return Annotation(str(name), variables, options, self._at(name))

    def option(self, name: Token, *pieces: Token) -> tuple[str, str]:
        return str(name), "".join(map(self._unquote, pieces))

    def positive(self, atom: Atom, label: Token | None) -> Literal:
        if atom.relation in FUNCTIONS:
            return Condition(self.call(atom), atom.position)
        return atom._replace(label=label and self._unquote(label))

    def negation(self, atom: Atom) -> Literal:
        if atom.relation in FUNCTIONS:
            return Condition(Call("=", (self.call(atom), Constant(False))), atom.position)
        return Negation(atom)

    def comparison(self, left: Term, comparator: Token, right: Term) -> Condition:
        return Condition(Call(str(comparator), (left, right)), self._at(comparator))

    def aggregate(
        self,
        target: Term,
        _equals: Token,
        function: Token,
        value: Token | None,
        body: tuple[Literal, ...],
    ) -> Aggregate:
        position = self._at(function)
        if not isinstance(target, Variable):
            raise DatalogError("syntax", position, "an aggregate is assigned to a variable")
        if any(isinstance(literal, Aggregate) for literal in body):
            message = "aggregates do not nest; give the inner one a relation of its own"
            raise DatalogError("syntax", position, message)
        reduced = Variable(str(value)) if value else None
        return Aggregate(target, str(function), reduced, body, position)

    def atom(self, name: Token, *terms: Term) -> Atom:
        return Atom(str(name), terms, self._at(name))

    def operation(self, left: Term, operator: Token, right: Term) -> Call:
        return self._apply(str(operator), (left, right), self._at(operator))

    def negative(self, minus: Token, term: Term) -> Term:
        if isinstance(term, Constant) and type(term.value) in (int, float):
            assert isinstance(term.value, int | float)
            return Constant(-term.value)
        return self.operation(Constant(0), minus, term)

    def call(self, atom: Atom) -> Call:
        return self._apply(atom.relation, atom.terms, atom.position)

    def variable(self, name: Token) -> Variable:
        return Variable(str(name))

    def wildcard(self) -> Variable:
        return Variable(f"_{next(self._wildcards)}")

    def number(self, digits: Token) -> Constant:
        if digits.isdigit():
            if len(digits) < 20 and int(digits) in INT_RANGE:
                return Constant(int(digits))
        elif math.isfinite(float(digits)):
            return Constant(float(digits))
        raise DatalogError("type", self._at(digits), "this number does not fit in 64 bits")

    def string(self, quoted: Token) -> Constant:
        return Constant(self._unquote(quoted))

    def boolean(self, word: Token) -> Constant:
        return Constant(word == "true")
