"""The SQL in facts/pulse/traces."""

from functools import cache

from ....resources import DATA


@cache
def script(name: str) -> str:
    return (DATA / "facts" / "pulse" / "traces" / f"{name}.sql").read_text("utf-8")


def insert_events(records: str) -> str:
    """The statement that reads a query's records into `logged`."""
    return f"INSERT INTO logged WITH record AS (\n{records}\n)\n{script('events')}"
