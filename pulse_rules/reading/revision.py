"""The files of a git repository as they were at one commit. Nothing is checked out."""

import os
import posixpath
import subprocess
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from io import BytesIO
from typing import NamedTuple

from ..errors import InputError, UsageError
from ..results import Location
from . import limits
from .discovery import Found, is_dropping, is_ours, is_pattern, is_searched, may_hold_documents
from .source import Source

_REGULAR_FILE = b"100"


class _Blob(NamedTuple):
    id: bytes
    size: int


class Revision:
    """A file's *name* is its path from the top of the repository, as git spells it."""

    def __init__(self, ref: str, paths: Sequence[str]) -> None:
        self.ref = ref
        self._top = _top_of(paths)
        try:
            commit = self._git("rev-parse", "--verify", "--end-of-options", ref).strip()
            self._tree = self._git("rev-parse", "--verify", f"{commit.decode()}^{{tree}}").strip()
        except UsageError:
            advice = "check its spelling, and fetch it if this is a shallow clone"
            raise UsageError(f"git knows no commit `{ref}` in {self._top}; {advice}") from None
        self._blobs: dict[str, _Blob] = {}
        for entry in self._git("ls-tree", "-r", "-l", "-z", self._tree).split(b"\0"):
            if entry.startswith(_REGULAR_FILE):
                details, _, name = entry.partition(b"\t")
                _, _, blob, size = details.split()
                self._blobs[os.fsdecode(name)] = _Blob(blob, int(size))

    def name_of(self, path: str) -> str:
        """The name of a file as it is now."""
        return os.path.relpath(os.path.realpath(path), self._top).replace(os.sep, "/")

    def label(self, name: str) -> str:
        """What a file is called in a report. `git show` takes the same."""
        return f"{self.ref}:{name}"

    def has(self, name: str) -> bool:
        return name in self._blobs

    def names_under(self, path: str) -> list[str]:
        """The files that a search of this file, folder or glob would have found."""
        wanted = self.name_of(path)
        if self.has(wanted):
            return [wanted]
        parts = [] if wanted == "." else wanted.split("/")
        return [
            name
            for name in self._blobs
            if _is_worth_reading(name) and _covers(parts, name.split("/"), is_pattern(path))
        ]

    def changed_names(self) -> list[str]:
        """The files that have since been changed or removed, and that may hold documents."""
        listed = self._git("diff", "--name-only", "--no-renames", "-z", self._tree, "--")
        names = map(os.fsdecode, listed.split(b"\0"))
        return [name for name in names if self.has(name) and _is_worth_reading(name)]

    def fetch(self, names: Iterable[str]) -> list[Found | InputError]:
        return [
            Found(each.path, is_ours(posixpath.basename(name)), each)
            if isinstance(each, Source)
            else each
            for name, each in self._sources(list(names)).items()
        ]

    def source(self, name: str) -> Source:
        if not self.has(name):
            message = "cannot read this file: it is not in that commit"
            raise InputError("unreadable-file", message, Location(self.label(name)))
        if isinstance(source := self._sources([name])[name], InputError):
            raise source
        return source

    def _sources(self, names: Sequence[str]) -> dict[str, Source | InputError]:
        small = [name for name in names if self._blobs[name].size <= limits.DOCUMENT_BYTES.most]
        request = b"".join(self._blobs[name].id + b"\n" for name in small)
        reply = BytesIO(self._git("cat-file", "--batch", stdin=request) if small else b"")
        sources: dict[str, Source | InputError] = {
            name: limits.DOCUMENT_BYTES.exceeded(Location(self.label(name))) for name in names
        }
        for name in small:
            if reply.readline().endswith(b" missing\n"):
                raise UsageError(f"git has no contents for {self.label(name)}; fetch them")
            sources[name] = _OldSource(self, name, reply.read(self._blobs[name].size + 1)[:-1])
        return sources

    def _git(self, *arguments: str | bytes, stdin: bytes = b"") -> bytes:
        return _git(self._top, *arguments, stdin=stdin)


class _OldSource(Source):
    def __init__(self, revision: Revision, name: str, data: bytes) -> None:
        super().__init__(revision.label(name), data)
        self._revision, self._name = revision, name

    def beside(self, relative: str) -> Source | str:
        if os.path.isabs(relative):
            return relative
        return self._revision.source(posixpath.normpath(posixpath.join(self._name, "..", relative)))


def _top_of(paths: Sequence[str]) -> str:
    tops = {}
    for folder, path in {_nearest_folder(path): path for path in paths}.items():
        try:
            top = os.fsdecode(_git(folder, "rev-parse", "--show-toplevel").removesuffix(b"\n"))
        except UsageError as error:
            raise UsageError(f"cannot find the git repository of {path}: {error}") from None
        tops[os.path.realpath(top)] = path
    if len(tops) > 1:
        raise UsageError(f"{' and '.join(tops.values())} are in different git repositories")
    return tops.popitem()[0]


def _nearest_folder(path: str) -> str:
    folder = os.path.realpath(path.replace("\0", ""))
    while not os.path.isdir(folder):
        folder = os.path.dirname(folder)
    return folder


def _git(folder: str, *arguments: str | bytes, stdin: bytes = b"") -> bytes:
    environment = {**os.environ, "GIT_OPTIONAL_LOCKS": "0"}
    if "GIT_WORK_TREE" not in environment:
        # A hook is given these for the top folder; from another, they would mislead git.
        for name in ("GIT_DIR", "GIT_INDEX_FILE"):
            environment.pop(name, None)
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, env=environment, input=stdin, capture_output=True
        )
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot run git: {error}") from None
    if done.returncode:
        complaint = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise UsageError(f"git says `{complaint}`")
    return done.stdout


def _is_worth_reading(name: str) -> bool:
    base = posixpath.basename(name)
    return may_hold_documents(base) and not is_dropping(base)


def _covers(wanted: Sequence[str], parts: Sequence[str], is_glob: bool) -> bool:
    """Whether a path leads to a file, or to a folder from which a search reaches it."""
    if not wanted:
        return all(map(is_searched, parts[:-1]))
    if not parts:
        return False
    if is_glob and wanted[0] == "**":
        goes_deeper = is_searched(parts[0]) and _covers(wanted, parts[1:], is_glob)
        return goes_deeper or _covers(wanted[1:], parts, is_glob)
    fits = is_glob and is_searched(parts[0]) and fnmatchcase(parts[0], wanted[0])
    return (fits or wanted[0] == parts[0]) and _covers(wanted[1:], parts[1:], is_glob)
