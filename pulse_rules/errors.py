"""What users can get wrong. Any other exception is a fault in pulse-rules."""

from typing import Literal

from .results.findings import Finding, Location, Related

InputRule = Literal[
    "unreadable-file",
    "outside-repository",
    "syntax-error",
    "duplicate-key",
    "limit-exceeded",
    "invalid-registry",
    "invalid-event",
    "invalid-graph",
    "invalid-rule",
    "invalid-config",
    "invalid-baseline",
]


class PulseRulesError(Exception):
    """The base of every error that pulse-rules raises on purpose."""


class UsageError(PulseRulesError):
    """The request cannot be carried out as it stands, as when there is nothing to check."""


class SqlError(UsageError):
    """DuckDB's own message about a query, which may have several lines."""


class InputError(PulseRulesError):
    """A file cannot be read. `check` reports this as a finding and goes on to the next file."""

    def __init__(
        self,
        rule: InputRule,
        message: str,
        location: Location,
        help: str = "",
        related: tuple[Related, ...] = (),
    ) -> None:
        super().__init__(f"{location}: {message}")
        self.rule = rule
        self.message = message
        self.location = location
        self.help = help
        self.related = related

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.rule, self.message, self.location, self.help, self.related)


class ManifestError(PulseRulesError):
    """A manifest has no phase graph, or a choreography no order of steps. `findings` says why."""

    def __init__(self, findings: tuple[Finding, ...]) -> None:
        super().__init__("; ".join(f"{each.location}: {each.message}" for each in findings))
        self.findings = findings

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.findings,)
