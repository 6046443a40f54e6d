"""Tells a table that a Python program passes from its other input."""

from typing import Any, Protocol, TypeGuard


class DataFrameLike(Protocol):
    """A table of pandas, polars, Arrow or DuckDB."""

    @property
    def columns(self) -> Any: ...


def is_table(value: object) -> TypeGuard[DataFrameLike]:
    """It gives Arrow, or is a frame of an older pandas, or a lazy one of polars."""
    return any(hasattr(type(value), n) for n in ("__arrow_c_stream__", "iloc", "collect_schema"))
