"""Writes the files that users ask for."""

import io
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO

from .errors import UsageError
from .repository import require_writable_in_place


class _Draft(io.FileIO):
    """Its errors name the file that the user asked for."""

    def __init__(self, file: str, mode: str, name: str) -> None:
        self._name = name
        with _errors_named(name):
            super().__init__(file, mode)

    def write(self, data: Any) -> int:
        with _errors_named(self._name):
            return super().write(data)


@contextmanager
def _errors_named(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, name) from None


@contextmanager
def whole_file(path: str) -> Iterator[BinaryIO]:
    """A file appears whole or not at all. A pipe or a device is simply written to."""
    require_writable_in_place(path)
    is_replaced, target = _is_replaced(path), os.path.realpath(path)
    written = f"{target}.{os.urandom(4).hex()}.tmp" if is_replaced else path
    try:
        with io.BufferedWriter(_Draft(written, "x" if is_replaced else "w", path)) as file:
            yield file
        if is_replaced:
            with suppress(OSError):
                os.chmod(written, stat.S_IMODE(os.stat(target).st_mode))
            os.replace(written, target)
    finally:
        if is_replaced and os.path.exists(written):
            os.unlink(written)


def refuse_to_overwrite(path: str, inputs: Iterable[str], what: str) -> None:
    if _is_replaced(path) and os.path.realpath(path) in map(os.path.realpath, inputs):
        raise UsageError(f"{path} is an input, and would be overwritten by {what}")


def _is_replaced(path: str) -> bool:
    return os.path.isfile(path) or not os.path.exists(path)
