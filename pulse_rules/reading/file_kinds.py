"""What kind of file a file is. A search asks its name, and a reader its first bytes."""

import re
from enum import Enum, auto
from functools import cache

JSON_SUFFIXES = (".json", ".jsonc")
YAML_SUFFIXES = (".yaml", ".yml")
RULE_SUFFIX = ".dl"
CASES_SUFFIXES = (".test.yaml", ".test.yml", ".test.json")

SQLITE_MAGIC, PARQUET_MAGIC = b"SQLite format 3\0", b"PAR1"
KEYS_OF_EVENTS = frozenset({"phase_id", "specversion", "resourceSpans"})


class Named(Enum):
    """What a file's name allows it to be. One name may allow several."""

    RULES = auto()
    CASES = auto()
    OURS = auto()
    """It is never passed over, whatever it holds."""
    DOCUMENTS = auto()
    EVENTS = auto()
    LOG = auto()
    """It is read as a log, even if it does not start with events."""

    def fits(self, name: str) -> bool:
        return _compiled(_BY_NAME[self]).search(name) is not None


class Holds(Enum):
    """What a file's first bytes show it to be."""

    SQLITE = auto()
    DUCKDB = auto()
    PARQUET = auto()
    EVENTS = auto()
    """JSON that has events, and nothing else that we know."""
    EVENTS_OR_MANIFEST = auto()
    MANIFEST = auto()
    BINARY = auto()
    TEXT = auto()


def _ending(suffixes: tuple[str, ...]) -> str:
    return f"({'|'.join(map(re.escape, suffixes))})\\Z"


# A rotated log keeps its suffix, and gains a number or a date.
_ROTATED = r"([.-][0-9][0-9_-]*)?(\.(gz|zst|zstd))?$"
_BY_NAME = {
    Named.RULES: _ending((RULE_SUFFIX,)),
    Named.CASES: _ending(CASES_SUFFIXES),
    Named.OURS: r"\.pulse\.",
    Named.DOCUMENTS: _ending(JSON_SUFFIXES + YAML_SUFFIXES) + r"|\.pulse\.",
    Named.EVENTS: rf"\.(jsonl?|ndjson|log|parquet|db|sqlite3?|gz|zstd?){_ROTATED}",
    Named.LOG: rf"\.(jsonl|ndjson){_ROTATED}",
}

_BY_MAGIC = {
    Holds.SQLITE: (0, SQLITE_MAGIC),
    Holds.DUCKDB: (8, b"DUCK"),
    Holds.PARQUET: (0, PARQUET_MAGIC),
}
_EVENT = f'"({"|".join(sorted(KEYS_OF_EVENTS))})"'.encode()
_MANIFEST = rb'"?(pulse_protocol_version|choreography_id)"?\s*:'
# The first row counts whose patterns are all found.
_BY_TEXT = {
    Holds.EVENTS_OR_MANIFEST: (_EVENT, _MANIFEST),
    Holds.EVENTS: (_EVENT,),
    Holds.MANIFEST: (_MANIFEST,),
    Holds.BINARY: (rb"[\0-\x08]",),
    Holds.TEXT: (),
}


def holds(head: bytes) -> Holds:
    """`head` is the start of a file, once it is decompressed."""
    for kind, (offset, magic) in _BY_MAGIC.items():
        if head.startswith(magic, offset):
            return kind
    from .streams import start_of_text

    text = start_of_text(head)
    return next(k for k, signs in _BY_TEXT.items() if all(re.search(s, text) for s in signs))


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)
