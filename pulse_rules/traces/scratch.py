"""A temporary folder, which is made when it is first needed."""

import tempfile
from contextlib import ExitStack
from functools import cached_property
from itertools import count
from pathlib import Path


class Scratch:
    def __init__(self, cleanup: ExitStack) -> None:
        self.cleanup = cleanup
        self._numbers = count()

    @cached_property
    def folder(self) -> Path:
        """Raises OSError if there is nowhere to make it."""
        return Path(self.cleanup.enter_context(tempfile.TemporaryDirectory(prefix="pulse-rules-")))

    def file(self) -> Path:
        return self.folder / f"input-{next(self._numbers)}"
