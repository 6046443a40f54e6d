"""Matches findings to a configuration's ignores, and tells of those that match none."""

from collections.abc import Iterable, Iterator, Sequence

from ..reading.source import locate
from ..results.findings import Finding
from .policy.config import Config, Ignore
from .rulebook import Command
from .selection import Kind, Selection
from .wording import fingerprint

INPUT = "input"


class _Ignore:
    def __init__(self, written: Ignore, config_path: str, selection: Selection) -> None:
        from .policy.patterns import Patterns

        self.written, self.patterns = written, Patterns(written, config_path)
        of_rules = [name for name in written.names if name.text != INPUT]
        self.rules = selection.rules_named(of_rules)
        self._covers_input = len(of_rules) < len(written.names)
        self.is_used = False

    def covers(self, kind: Kind) -> bool:
        is_named = self._covers_input if kind.test == INPUT else kind.rule in self.rules
        return is_named or not self.written.names


class Ignores:
    def __init__(self, config: Config, selection: Selection) -> None:
        self._selection = selection
        self._ignores = [_Ignore(each, config.path or "", selection) for each in config.ignores]

    def may_cover(self, kind: Kind) -> bool:
        return any(each.covers(kind) for each in self._ignores)

    def reason_for(self, kind: Kind, paths: Iterable[str]) -> str | None:
        """That of the first ignore which covers a finding in any of these files."""
        covering = (each for each in self._ignores if each.covers(kind))
        matching = [each for each in covering if any(map(each.patterns.match, paths))]
        for each in matching:
            each.is_used = True
        return matching[0].written.reason if matching else None

    def warnings(self, command: Command, files: Sequence[str]) -> Iterator[Finding]:
        """One that is about other files, or another command's rules, may still have its use."""
        for ignore in (each for each in self._ignores if not each.is_used):
            is_examined = any(map(ignore.patterns.match, files))
            is_of_this_log = is_examined and command == "audit" and not ignore.written.names
            if self._selection.command_of(ignore.rules) != command and not is_of_this_log:
                continue
            if is_examined or not ignore.patterns.match_some_file():
                yield _unused(ignore, "finding" if is_examined else "file")


def _unused(ignore: _Ignore, lack: str) -> Finding:
    paths = ", ".join(ignore.written.patterns)
    return Finding(
        test="config",
        rule="unused-ignore",
        severity="warning",
        subject=None,
        message=f"the ignore for `{paths}` matches no {lack}",
        help="remove it, or correct its `path` or `rules`",
        fingerprint=fingerprint("unused-ignore", paths, sorted(ignore.rules)),
        location=locate(ignore.written.origin),
    )
