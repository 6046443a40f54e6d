"""What tells the kinds of binary file apart, and an event from any other record."""

HEAD_BYTES = 2**16
"""How much of a file is looked at to tell what it is."""

SQLITE_MAGIC, PARQUET_MAGIC = b"SQLite format 3\0", b"PAR1"
KEYS_OF_EVENTS = frozenset({"phase_id", "specversion", "resourceSpans"})


def is_duckdb(head: bytes) -> bool:
    return head[8:12] == b"DUCK"
