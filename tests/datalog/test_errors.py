import pytest

from pulse_rules.datalog.errors import DatalogError

from .support import GRAPH, program


@pytest.mark.parametrize(
    ("text", "kind", "column", "message"),
    [
        ("p(A) :- edge(A, B)", "syntax", 18, "found the end of the text"),
        ("p(A) :- edge(A B).", "syntax", 16, "found `B`"),
        ("p(A) :- edge(A, #).", "syntax", 17, "unexpected character '#'"),
        ('p("a).', "syntax", 3, "not closed"),
        (r'p("\q").', "syntax", 3, "bad escape"),
        (r'p("\ud800").', "syntax", 3, "bad escape"),
        ("p() :- 1 = count : { edge(_, _) }.", "syntax", 12, "assigned to a variable"),
        ("p(N) :- N = sum : { edge(_, _) }.", "syntax", 13, "`sum X : { ... }`"),
        ("p(N) :- N = max M : { M = count : { edge(_, _) } }.", "syntax", 13, "do not nest"),
        ("p(9223372036854775808).", "type", 3, "does not fit"),
        ("p(1e999).", "type", 3, "does not fit"),
        (f"p({'1+' * 70}1).", "limit", 132, "more than 64 deep"),
        ("p(X) :- edge(A, _).", "unsafe", 1, "`X` is used in the head"),
        ("p(X + 1) :- edge(A, _).", "unsafe", 1, "`X` is used in an expression"),
        ("p(_) :- edge(_, _).", "unsafe", 1, "`_` cannot stand in the head"),
        ("p(A) :- edge(A, _), !edge(A, B).", "unsafe", 22, "`B` is used in a negation"),
        ("p(A) :- edge(A, _), A < B.", "unsafe", 23, "`B` is used in an expression"),
        ("p(A) :- edge(A, A + 1).", "unsafe", 9, "`A` is used in an expression"),
        ("p(A, B) :- N = count : { edge(A, C), C < B }.", "unsafe", 16, "used in an aggregate"),
        ('p(N) :- B = "b", N = count : { edge(C, _), C < B }.', "type", 22, "int and text"),
        (".input p(name: text) .key(nam)", "unknown-name", 8, "did you mean `name`?"),
        ("p(N) :- N = sum C : { edge(_, _) }.", "unsafe", 13, "`C` is used in `sum`"),
        ("@visit(B) p(A) :- edge(A, _).", "unsafe", 2, "`B` is used in @visit"),
        ("p(A) :- egde(A, _).", "unknown-name", 9, "did you mean `edge`?"),
        ('p(lenght("a")).', "unknown-name", 1, "did you mean `length`?"),
        ("p(N) :- N = cont : { edge(_, _) }.", "unknown-name", 13, "did you mean `count`?"),
        (".decl p(a: txt)", "unknown-name", 7, "did you mean `text`?"),
        (".type id = integer", "unknown-name", 7, "unknown built-in type"),
        ("p(A) :- edge(A).", "arity", 9, "`edge(source, target)` has 2 columns, but is given 1"),
        ('p(length("a", "b")).', "arity", 1, "`length` takes (text)"),
        ('p(A) :- edge(A, "b").', "type", 9, "`target` of `edge` is int, but the value is text"),
        ('p(A) :- edge(A, _), A < "b".', "type", 23, "`<` does not apply to int and text"),
        ('p(1). p("a").', "type", 7, "is int, but the value is text"),
        ('p() :- length("a").', "type", 8, "is not a test"),
        ("p(L) :- L = list A : { edge(A, _) }.", "type", 13, "`list` does not apply to int"),
        (".type id = int .decl p(a: id) p(A) :- edge(A, _).", "type", 31, "is id, but `A` is int"),
        ("p(A) :- p(A).", "type", 1, "cannot be inferred"),
        ("edge(1, 2).", "declaration", 1, "is an input"),
        (".decl edge(a: int)", "declaration", 7, "already declared at test.dl:1:8"),
        (".decl p(a: int, a: int)", "declaration", 7, "two columns"),
        (".decl p(a: int) .keep best", "declaration", 7, "`min` or `max`"),
        (".type int = text", "declaration", 7, "already exists"),
        ("length(1).", "declaration", 1, "built-in function"),
        ("p(1). p(N) :- N = count : { p(_) }.", "unstratifiable", 29, "`p` aggregates over `p`"),
    ],
)
def test_a_faulty_program_is_refused_at_its_place(text, kind, column, message):
    with pytest.raises(DatalogError) as caught:
        program(GRAPH + text)
    assert message in caught.value.message
    assert (caught.value.kind, caught.value.position) == (kind, ("test.dl", 2, column))


def test_a_cycle_through_negation_is_shown_whole():
    with pytest.raises(DatalogError) as caught:
        program(GRAPH + "a(X) :- edge(X, _), !b(X).\nb(X) :- c(X).\nc(X) :- a(X).")
    assert str(caught.value) == (
        "test.dl:2:22: `a` depends on itself through negation: `a` negates `b` at test.dl:2:22; "
        "`b` reads `c` at test.dl:3:9; `c` reads `a` at test.dl:4:9"
    )
