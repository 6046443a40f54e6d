import pytest

from pulse_rules.datalog.engines import evaluate
from pulse_rules.datalog.errors import DatalogError
from pulse_rules.datalog.parser import parse
from pulse_rules.datalog.program import analyse
from pulse_rules.datalog.scopes import link


def linked(informal=(), **texts):
    files = {f"{name}.dl": parse(text, f"{name}.dl") for name, text in texts.items()}
    statements, exported = link(files, lambda rule: rule.head.relation == "out", informal)
    return evaluate(analyse(statements)._replace(exported=exported), {})


def test_two_files_may_each_have_a_helper_of_one_name():
    model = linked(a=".export x\nh(1). x(N) :- h(N).", b='.export y\nh("b"). y(T) :- h(T).')
    assert (model.rows("x"), model.rows("y")) == ([(1,)], [("b",)])


def test_a_declared_helper_hides_an_exported_relation():
    model = linked(a=".export h\nh(1).", b=".decl h(n: int)\nh(2). out(N) :- h(N).")
    assert (model.rows("h"), model.rows("out")) == ([(1,)], [(2,)])


def test_other_files_add_to_an_open_relation():
    assert linked(a=".open h\nh(1).", b="h(2).").rows("h") == [(1,), (2,)]


@pytest.mark.parametrize(
    ("a", "b", "message"),
    [
        ("h(1).", "out(N) :- h(N).", "`h` is private to a.dl:1:1"),
        (".export h\nh(1).", "h(2).", "`h` belongs to a.dl:1:9, which does not declare it open"),
        ("h(1). g(N) :- h(N).", "h(2).", "`h` is private to a.dl:1:1; to add to it, .open it"),
        (".export h\nh(1).", ".export h\nh(2).", "`h` is already exported at a.dl:1:9"),
        ("out(1).", "out(2).", "`out` belongs to a.dl:1:1"),
    ],
)
def test_a_mistake_names_both_files(a, b, message):
    with pytest.raises(DatalogError, match=message) as caught:
        linked(a=a, b=b)
    assert caught.value.position.path == "b.dl"


def test_a_file_exports_only_its_own():
    with pytest.raises(DatalogError, match="did you mean `held`"):
        linked(a=".export helt\nheld(1).")


def test_python_reads_only_what_is_exported():
    with pytest.raises(LookupError, match="no file exports it"):
        linked(a="h(1). out(N) :- h(N).").rows("h")


def test_informal_files_share_all_but_a_helper_that_each_has():
    model = linked(
        ["a.dl", "b.dl"],
        a="shared(1). h(10). out(N) :- h(N).",
        b="h(20). out(N) :- h(N). out(N) :- shared(N). x(N) :- h(N).",
    )
    assert (model.rows("out"), model.rows("x")) == ([(1,), (10,), (20,)], [(20,)])


def test_facts_need_a_declared_input_and_a_withheld_one_cannot_be_read():
    program = analyse(parse(".input a(n: int)\nout(N) :- a(N).", "a.dl"))
    with pytest.raises(LookupError, match="`b` is given facts, but is not declared"):
        evaluate(program, {"b": [(1,)]})
    model = evaluate(program, {}, withheld={"a"})
    with pytest.raises(LookupError, match="`a` is read, but its facts were not lowered"):
        model.rows("out")
    model.supply("a", [(1,)])
    assert model.rows("out") == [(1,)]


def test_an_alias_mixes_with_its_base_and_is_kept_on_its_column():
    text = ".alias ms = int\n.decl a(n: ms)\na(1). out(N + 1) :- a(N)."
    model = linked(a=text)
    assert model.rows("out") == [(2,)]
    assert model.program.relations["a"].columns == (("n", "int", "ms"),)
