"""Keeps checked programs between runs, because parsing takes longer than checking a small input."""

import contextlib
import os
import pickle
import sys
from collections.abc import Callable, Iterable
from hashlib import blake2b
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

_MAX_ENTRIES = 32


def cached(folder: Path, inputs: Iterable[Path], build: Callable[[], T]) -> T:
    """What `build` returns, reused while these files and the engine's own stay the same.

    The cache only saves time: an entry that is missing, damaged or not ours is built again.
    """
    engine = Path(__file__).parent
    digest = blake2b(sys.version.encode(), digest_size=16)
    for path in (*inputs, *sorted(engine.glob("*.py")), engine / "grammar.lark"):
        content = path.read_bytes()
        digest.update(os.fsencode(f"{path.name}\0{len(content)}\0") + content)
    entry = folder / f"{digest.hexdigest()}.pickle"

    # Unpickling damaged bytes can raise almost anything.
    with contextlib.suppress(Exception), entry.open("rb") as file:
        if _is_private(os.fstat(file.fileno())):
            stored: T = pickle.load(file)
            return stored

    value = build()
    with contextlib.suppress(OSError):
        _write(entry, pickle.dumps(value))
    return value


def _is_private(status: os.stat_result) -> bool:
    """A pickle can run code, so trust only one that nobody else could have written."""
    if sys.platform == "win32":
        return True
    return status.st_uid == os.getuid() and not status.st_mode & 0o022


def _write(entry: Path, content: bytes) -> None:
    import tempfile

    entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, temporary = tempfile.mkstemp(dir=entry.parent)
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
        os.replace(temporary, entry)
    finally:
        Path(temporary).unlink(missing_ok=True)
    entries = sorted(entry.parent.glob("*.pickle"), key=os.path.getmtime)
    for stale in entries[:-_MAX_ENTRIES]:
        stale.unlink()
