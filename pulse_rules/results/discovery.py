"""What `discover` returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from .findings import Finding


@dataclass(frozen=True)
class Assumption:
    """Something that a manifest says, and that its source does not show."""

    loop_id: str
    version: str
    message: str


@dataclass(frozen=True)
class RareStep:
    """A step that `noise` left out. Its phases have the names that the log gives them."""

    loop_id: str
    from_phase: str | None
    """None for the start of a trace."""
    after_failure: bool
    to_phases: tuple[str, ...]
    """Several for the branches of a fork, and none for the end of a trace."""
    traces: int

    def __str__(self) -> str:
        source = "(start)" if self.from_phase is None else self.from_phase
        return (
            f"{source}{' (failed)' * self.after_failure} → {' + '.join(self.to_phases) or '(end)'}"
        )


@dataclass(frozen=True)
class Discovery:
    manifests: list[dict[str, Any]]
    assumptions: tuple[Assumption, ...]
    left_out: tuple[RareStep, ...] = ()
    """The commonest first."""
    traces: int = 0
    traces_left_out: int = 0
    """Those that have a rare step."""
    traces_deviating: int = 0
    """Those of the rest that no manifest could allow, as when a token is used after its TTL."""
    findings: tuple[Finding, ...] = ()
    """The files and lines that could not be read."""
    other_names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    assumes_utc: bool = False
    passed_over_files: tuple[str, ...] = ()
    """These three are as in an audit's report."""
    _files: tuple[str, ...] = field(default=(), repr=False, compare=False)
