"""A temporary folder, which is made when it is first needed."""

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
        import tempfile

        try:
            folder = tempfile.TemporaryDirectory(prefix="pulse-rules-")
        except OSError as error:
            advice = "set TMPDIR to a folder that can be written"
            raise OSError(f"cannot make a temporary folder ({error.strerror}); {advice}") from None
        return Path(self.cleanup.enter_context(folder))

    def file(self) -> Path:
        return self.folder / f"input-{next(self._numbers)}"
