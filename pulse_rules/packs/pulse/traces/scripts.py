"""The SQL in facts/pulse/traces."""

from functools import cache

from ....resources import DATA


@cache
def script(name: str) -> str:
    return (DATA / "facts" / "pulse" / "traces" / f"{name}.sql").read_text("utf-8")
