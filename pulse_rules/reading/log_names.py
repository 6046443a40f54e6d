"""What the path of a log says: which log it is a rotation of, and which partition it is in."""

import os
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

_ROTATED = re.compile(
    r"(.*?\.[A-Za-z]\w*?)(?:[.-](\d[\d_T:-]*))?(?:\.(?:gz|zstd?|xz|bz2))?", re.DOTALL
)
_MOST_INDEX_DIGITS = 5
_NO_PARTITION = ("__HIVE_DEFAULT_PARTITION__", "NULL")


class Rotation(NamedTuple):
    log: str
    """The path of the file that is being written."""
    age: tuple[int, int, str]
    """The oldest sorts first."""


def rotation_of(path: str) -> Rotation:
    """`app.log.2.gz` comes before `app.log.1`, and `app.log-20260409` before `app.log-20260410`."""
    folder, name = os.path.split(path)
    if (found := _ROTATED.fullmatch(name)) is None:
        return Rotation(path, (2, 0, ""))
    log, mark = os.path.join(folder, found[1]), found[2]
    if mark is None:
        return Rotation(log, (2, 0, ""))
    is_index = mark.isdigit() and len(mark) <= _MOST_INDEX_DIGITS
    return Rotation(log, (1, -int(mark), "") if is_index else (0, 0, mark))


def partitions_of(path: str) -> dict[str, str]:
    """The folders such as `loop_id=acme.triage` that stand, with no other between, above a file."""
    partitions: dict[str, str] = {}
    for folder in reversed(Path(os.path.abspath(path)).parent.parts):
        key, equals, value = _unquoted(folder)
        if not (key and equals):
            break
        if value not in _NO_PARTITION:
            partitions.setdefault(key, value)
    return partitions


def _unquoted(folder: str) -> tuple[str, ...]:
    return tuple(unquote(part.encode(errors="replace")) for part in folder.partition("="))
