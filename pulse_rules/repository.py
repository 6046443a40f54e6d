"""Keeps what a repository holds from making us read or write outside it.

A repository may be a stranger's pull request. So only a path that the user gave is trusted, and any
that a file or a symbolic link gives must stay inside.
"""

import os
from pathlib import Path
from typing import NamedTuple

from .errors import InputError, UsageError
from .results.findings import Location

_GIT = ".git"


class Repository(NamedTuple):
    root: str
    """With no link in it."""

    @classmethod
    def around(cls, folder: str) -> "Repository":
        """The checkout or the project that has this folder, or else the folder itself."""
        real = resolved(folder)
        return cls(_checkout_around(real) or _project_around(real) or real)

    def holds(self, path: str) -> bool:
        """Git's own folder does not count: it has credentials, and hooks that are run."""
        real = Path(resolved(path))
        if not real.is_relative_to(self.root):
            return False
        return _GIT not in map(str.lower, real.relative_to(self.root).parts)

    def refusal(self, path: str, advice: str) -> InputError:
        what = "this link" if os.path.islink(path) else "this path"
        return InputError("outside-repository", self.leaves(what), Location(path), advice)

    def require(self, path: str, advice: str) -> str:
        """Returns the path."""
        if not self.holds(path):
            raise self.refusal(path, advice)
        return path

    def leaves(self, what: str) -> str:
        return f"{what} leads outside the repository at {self.root}"


def resolved(path: str) -> str:
    return path if "\0" in path else os.path.realpath(path)


def require_writable_in_place(path: str) -> None:
    """The user may write anywhere, but a link in a repository may not send the file elsewhere."""
    for step in (Path(path), *Path(path).parents):
        if os.path.islink(step):
            folder = resolved(str(step.parent))
            root = _checkout_around(folder) or _project_around(folder)
            if root and not Repository(root).holds(str(step)):
                cause = Repository(root).leaves(f"the link {step}")
                advice = "remove the link, or give the path that it leads to"
                raise UsageError(f"{path} is not written, since {cause}; {advice}")


def _checkout_around(folder: str) -> str | None:
    above = (Path(folder), *Path(folder).parents)
    return next((str(each) for each in above if os.path.lexists(each / _GIT)), None)


def _project_around(folder: str) -> str | None:
    """Without git, the current folder stands for it, unless that has all of a user's files."""
    current = Path(resolved(os.curdir))
    is_too_wide = Path(resolved(os.path.expanduser("~"))).is_relative_to(current)
    return str(current) if Path(folder).is_relative_to(current) and not is_too_wide else None
