from textwrap import dedent

from pulse_rules.datalog.engines import evaluate
from pulse_rules.datalog.parser import parse
from pulse_rules.datalog.program import analyse

GRAPH = ".input edge(source: int, target: int)\n"


def program(text):
    return analyse(parse(dedent(text), "test.dl"))


def model(text, engine="duckdb", limits=None, **inputs):
    return evaluate(program(text), inputs, engine, limits)


def answer(text, engine="duckdb", limits=None, **inputs):
    """The facts of the relation `out`."""
    return model(text, engine, limits, **inputs).rows("out")
