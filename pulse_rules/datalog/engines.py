"""Chooses an evaluator by name."""

from typing import Literal

from .model import Inputs, Limits, Model, Prepared
from .program import Program

Engine = Literal["duckdb", "pydatalog"]


def evaluate(
    program: Program,
    inputs: Inputs,
    engine: Engine = "duckdb",
    limits: Limits | None = None,
    prepared: Prepared | None = None,
) -> Model:
    """A model of the program. Nothing is computed until one of its relations is read."""
    if engine == "duckdb":
        from .evaluate import DuckDBModel

        return DuckDBModel(program, inputs, limits, prepared)
    if engine == "pydatalog":
        from .pydatalog import PyDatalogModel

        return PyDatalogModel(program, inputs, limits, prepared)
    raise ValueError(f"unknown engine {engine!r}; choose 'duckdb' or 'pydatalog'")
