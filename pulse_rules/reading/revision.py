"""The files of a git repository as they were at one commit. Nothing is checked out."""

import os
import posixpath
import re
import shlex
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from io import BytesIO
from itertools import accumulate
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..errors import InputError, UsageError
from ..repository import Repository
from ..results.findings import Location
from . import limits
from .discovery import Found, is_dropping, is_pattern, is_searched
from .file_kinds import Named
from .source import Source

_REGULAR_FILE, _LINK = b"100", b"120"
_MOST_LINKS_IN_A_PATH = 3
_PLAIN_GREP = ("--no-color", "--no-recurse-submodules", "--full-name", "-l", "-z", "-F")


class _Blob(NamedTuple):
    id: bytes
    size: int


class Revision:
    """A file's *name* is its path from the top of the repository, as git spells it."""

    def __init__(self, ref: str, paths: Sequence[str]) -> None:
        self.ref = ref
        self.top = _top_of(paths)
        try:
            commit = self._git("rev-parse", "--verify", "--end-of-options", ref).strip()
            self._tree = self._git("rev-parse", "--verify", f"{commit.decode()}^{{tree}}").strip()
        except UsageError:
            advice = f"check its spelling or, if it was not fetched, run: {self._fetching()}"
            raise UsageError(f"git knows no commit `{ref}` in {self.top}; {advice}") from None
        self._blobs: dict[str, _Blob] = {}
        links: dict[str, _Blob] = {}
        absent = self._left_out_of_checkout()
        for entry in self._git("ls-tree", "-r", "-l", "-z", self._tree).split(b"\0"):
            if entry.startswith((_REGULAR_FILE, _LINK)):
                details, _, name = entry.partition(b"\t")
                _, _, blob, size = details.split()
                if os.fsdecode(name) in absent:
                    continue
                kept = links if entry.startswith(_LINK) else self._blobs
                kept[os.fsdecode(name)] = _Blob(blob, int(size))
        self._files = {name: name for name in self._blobs}
        """The file that each name led to."""
        self._follow({name: os.fsdecode(to) for name, to in self._contents(links).items()})

    def name_of(self, path: str) -> str:
        """The name that a path has now. Links within the repository are not followed."""
        whole = Path(os.path.abspath(path))
        for folder in reversed([whole, *whole.parents]):
            if os.path.realpath(folder) == self.top:
                return whole.relative_to(folder).as_posix()
        return Path(os.path.relpath(os.path.realpath(path), self.top)).as_posix()

    def file_of(self, path: str) -> str | None:
        """The file that a path led to, if any."""
        return self._files.get(self.name_of(path))

    def label(self, name: str) -> str:
        """What a file is called in a report. `git show` takes the same."""
        return f"{self.ref}:{name}"

    def path_now(self, label: str) -> str:
        """From the current folder, whether or not the file is still there."""
        return os.path.relpath(os.path.join(self.top, label.removeprefix(self.label(""))))

    def files_under(self, path: str) -> set[str]:
        """The files that a search of this file, folder or glob would have found."""
        if file := self.file_of(path):
            return {file}
        wanted, is_glob = PurePosixPath(self.name_of(path)).parts, is_pattern(path)
        return {
            file
            for name, file in self._files.items()
            if _is_worth_reading(name) and _covers(wanted, name.split("/"), is_glob)
        }

    def changed_files(self) -> set[str]:
        """Those that have since been changed or removed, and that may hold documents."""
        return self._among(
            self._git("diff", "--no-color", "--name-only", "--no-renames", "-z", self._tree, "--")
        )

    def files_mentioning(self, words: Iterable[str]) -> set[str]:
        """Those that may hold documents, and have one of these words."""
        patterns = "\n".join(words).encode(errors="replace")
        try:
            listed = self._git("grep", *_PLAIN_GREP, "-f", "-", self._tree, stdin=patterns)
        except UsageError:
            # git's answer when nothing matches.
            return set()
        return self._among(listed.replace(self._tree + b":", b""))

    def fetch(self, names: Iterable[str]) -> list[Found | InputError]:
        return [
            Found(each.path, Named.OURS.fits(posixpath.basename(name)), each)
            if isinstance(each, Source)
            else each
            for name, each in self._sources(list(names)).items()
        ]

    def source(self, name: str) -> Source:
        if (file := self._files.get(name)) is None:
            message = "cannot read this file: it is not in that commit"
            raise InputError("unreadable-file", message, Location(self.label(name)))
        if isinstance(source := self._sources([file])[file], InputError):
            raise source
        return source

    def _fetching(self) -> str:
        """The command that would bring the commit, as near as its name tells."""
        name = re.split("[~^@]", self.ref)[0]
        remote, _, branch = name.partition("/")
        if (
            name != self.ref
            and self._git("rev-parse", "--is-shallow-repository").strip() == b"true"
        ):
            return "git fetch --unshallow"
        if branch and os.fsencode(remote) in self._git("remote").split():
            return shlex.join(["git", "fetch", remote, f"{branch}:refs/remotes/{name}"])
        is_commit = re.fullmatch("[0-9a-f]{40,64}", name)
        return shlex.join(["git", "fetch", "origin", name if is_commit else f"{name}:{name}"])

    def _left_out_of_checkout(self) -> set[str]:
        """A sparse checkout leaves files out of the folder, and that is not to delete them."""
        entries = self._git("ls-files", "-t", "-z").split(b"\0")
        names = (os.fsdecode(entry[2:]) for entry in entries if entry.startswith(b"S "))
        return {name for name in names if not os.path.lexists(os.path.join(self.top, name))}

    def _among(self, listed: bytes) -> set[str]:
        names = map(os.fsdecode, listed.split(b"\0"))
        return {name for name in names if name in self._blobs and _is_worth_reading(name)}

    def _follow(self, links: Mapping[str, str]) -> None:
        """Give each file the other names that links gave it. A link to a parent gives none."""
        targets = {
            link: posixpath.normpath(posixpath.join(link, "..", to)) for link, to in links.items()
        }
        into = defaultdict(list)
        for link, target in targets.items():
            if not link.startswith(f"{target}/"):
                into[target].append(link)
        fresh = dict(self._files) if into else {}
        for _ in range(_MOST_LINKS_IN_A_PATH):
            fresh = {
                link + name[len(start) :]: file
                for name, file in fresh.items()
                for start in accumulate(name.split("/"), posixpath.join)
                for link in into.get(start, ())
                if not name.startswith(f"{link}/") and Named.DOCUMENTS.fits(file)
            }
            self._files |= fresh

    def _sources(self, names: Sequence[str]) -> dict[str, Source | InputError]:
        limit = limits.DOCUMENT_BYTES
        small = self._contents(
            {n: self._blobs[n] for n in names if self._blobs[n].size <= limit.most}
        )
        return {
            name: _OldSource(self, name, small[name])
            if name in small
            else limit.exceeded(Location(self.label(name)))
            for name in names
        }

    def _contents(self, blobs: Mapping[str, _Blob]) -> dict[str, bytes]:
        request = b"".join(blob.id + b"\n" for blob in blobs.values())
        reply = BytesIO(self._git("cat-file", "--batch", stdin=request) if blobs else b"")
        contents = {}
        for name, blob in blobs.items():
            if reply.readline().endswith(b" missing\n"):
                raise UsageError(f"git has no contents for {self.label(name)}; fetch them")
            contents[name] = reply.read(blob.size + 1)[:-1]
        return contents

    def _git(self, *arguments: str | bytes, stdin: bytes = b"") -> bytes:
        return _git(self.top, *arguments, stdin=stdin)


class _OldSource(Source):
    def __init__(self, revision: Revision, name: str, data: bytes) -> None:
        super().__init__(revision.label(name), data, repository=Repository(revision.top))
        self._revision, self._name = revision, name

    def beside(self, relative: str) -> Source | str:
        if os.path.isabs(relative):
            return self.confined(relative)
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
    return Named.DOCUMENTS.fits(base) and not is_dropping(base)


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
