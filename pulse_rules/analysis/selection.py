"""Which rules a configuration names, turns off or gives another severity."""

from collections.abc import Iterable, Sequence
from typing import Protocol, get_args

from ..datalog.errors import did_you_mean
from ..errors import InputError
from ..reading.source import locate
from ..results.findings import Severity
from .policy.config import Config, Name
from .rulebook import Command, Rulebook


class Kind(Protocol):
    """A finding, or what all those of a rule share."""

    @property
    def rule(self) -> str: ...
    @property
    def test(self) -> str: ...
    @property
    def severity(self) -> Severity: ...


class Selection:
    """Raises InputError for a name that is neither a rule nor a test."""

    def __init__(self, config: Config, rulebook: Rulebook) -> None:
        self._kinds = {**rulebook.kinds, **rulebook.own_kinds}
        self.commands = {kind.rule: kind.command for kind in self._kinds.values()}
        """The command whose business each rule is."""
        self._off = self.rules_named(config.disable)
        if config.select:
            # Choosing among the tests of `check` must not switch off every facet of `compat`.
            narrowed = {self.command_of(self.rules_named([name])) for name in config.select}
            others = {rule for rule, command in self.commands.items() if command in narrowed}
            tests, kinds = rulebook.gates, self._kinds.values()
            gates = {k.rule for k in kinds if k.test in tests and not k.is_about_event}
            self._off |= others - gates - self.rules_named(config.select)
        # A rule's own entry comes last, so that it wins over its test's.
        entries = sorted(
            config.severities, key=lambda entry: _plain(entry[0].text) in self.commands
        )
        self._severities = {r: level for name, level in entries for r in self.rules_named([name])}

    def test_of(self, rule: str) -> str:
        return next(kind.test for kind in self._kinds.values() if kind.rule == rule)

    def is_off(self, rule: str) -> bool:
        return rule in self._off

    def severity_of(self, kind: Kind) -> Severity:
        return self._severities.get(kind.rule, kind.severity)

    def rules_named(self, names: Sequence[Name]) -> set[str]:
        rules = set[str]()
        for text, origin in names:
            kinds = self._kinds.values()
            named = {k.rule for k in kinds if _plain(text) in (_plain(k.rule), _plain(k.test))}
            if not named:
                hint = did_you_mean(text, {each for k in kinds for each in (k.rule, k.test)})
                problem = f"there is no rule or test `{text}`{hint}"
                advice = "`pulse-rules rules` lists them"
                raise InputError("invalid-config", problem, locate(origin), advice)
            rules |= named
        return rules

    def command_of(self, rules: Iterable[str]) -> Command:
        """The first that decides any of them."""
        commands: tuple[Command, ...] = get_args(Command)
        return min(map(self.commands.__getitem__, rules), key=commands.index, default="check")


def _plain(name: str) -> str:
    return name.strip().replace("_", "-").lower()
