"""What the commands ask of a rule pack."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from ..analysis.evidence import Evidence
from ..datalog.errors import did_you_mean
from ..errors import UsageError
from ..reading.discovery import Found
from ..reading.inputs import Input
from ..resources import DATA
from ..results.findings import Finding, reading_order

Options: TypeAlias = Mapping[str, str | Iterable[str]] | None
"""A pack's own options. A list is as good as its members joined by commas."""

RowsOf: TypeAlias = Callable[[str], Sequence[tuple[Any, ...]]]
"""A relation's sorted rows about one subject, without the first column, which is that subject."""


class Glimpse(NamedTuple):
    """The start of a file, by which a pack knows its own."""

    path: str
    text: str
    keys: frozenset[str]
    """Those of its first JSON object, as far as `text` goes."""


class Conclusion(NamedTuple):
    """What a pack says of a subject beyond its tests."""

    details: Mapping[str, object] = {}
    """Further fields of the subject, in the JSON report."""
    notes: Sequence[str] = ()
    """Lines to print under it, in the text report."""


class Given(NamedTuple):
    """The input of one run. From `manifests` on, each is for a pack that lists it in `flags`."""

    sources: Sequence[Input]
    options: Mapping[str, str]
    inputs_read: Set[str] | None = None
    """The inputs that will be read, if that is known. The reader may withhold the others."""
    jobs: int = 1
    while_waiting: Callable[[], object] | None = None
    manifests: Input = ()
    tokens: Input = ()
    schema_path: str | os.PathLike[str] | None = None
    stored: Sequence[Found] = ()


class Pack(ABC):
    name: str
    reads: str
    """What its input is, as in "a Dialogica turn log"."""
    folders: Sequence[Path]
    """Where its `.dl` files are, and its `examples.yaml` if it has one."""
    options: Mapping[str, str] = {}
    """What each of its options is for."""
    flags: frozenset[str] = frozenset()
    """Which of the keywords `manifests`, `tokens`, `schema_path` and `db` it takes."""
    shared: Sequence[str] = ("common",)
    """The bundled folders of facts and rules that it builds on."""

    @abstractmethod
    def recognises(self, file: Glimpse) -> bool:
        """Whether a file is plainly meant for this pack."""

    @abstractmethod
    def gather(self, given: Given) -> Evidence:
        """Raises UsageError if there is nothing to check."""

    def conclude(self, rows: RowsOf, findings: Sequence[Finding]) -> Conclusion:
        """Called for each subject, with those of its findings that are reported."""
        return Conclusion()

    def order(self, finding: Finding) -> tuple[Any, ...]:
        """The key that findings are sorted by."""
        return reading_order(finding)

    def rule_files(self) -> dict[str, Path]:
        """By the names that reports give them."""
        if isinstance(self.folders, str | Path) or not all(map(os.path.isdir, self.folders)):
            raise UsageError(f"the pack {self.name} must list folders that exist: {self.folders}")
        folders = [*(each for name in self.shared for each in bundled(name)), *self.folders]
        return {
            _shown(path, folder, self.name): path
            for folder in map(Path, folders)
            for path in sorted(folder.glob("**/*.dl" if _is_bundled(folder) else "*.dl"))
        }

    def settle(self, options: Options, **flags: object) -> dict[str, str]:
        """Its options as text. Raises UsageError for an option or a flag that it does not take."""
        for flag, value in flags.items():
            if value and flag not in self.flags:
                raise UsageError(f"the pack {self.name} takes no --{flag.replace('_', '-')}")
        for name in (options := options or {}):
            if name not in self.options:
                known = f"; it has {', '.join(self.options) or 'none'}"
                hint = did_you_mean(name, self.options) or known
                raise UsageError(f"the pack {self.name} has no option `{name}`{hint}")
        given = ((name, value) for name, value in options.items() if value is not None)
        return {name: value if isinstance(value, str) else ",".join(value) for name, value in given}


def bundled(name: str) -> tuple[Path, Path]:
    return DATA / "facts" / name, DATA / "rules" / name


def _is_bundled(folder: Path) -> bool:
    return folder.parent in (DATA / "facts", DATA / "rules")


def _shown(path: Path, folder: Path, pack: str) -> str:
    if _is_bundled(folder):
        return path.relative_to(DATA).as_posix()
    return f"{pack}/{folder.name}/{path.name}"
