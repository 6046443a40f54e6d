"""A loop's phase graph."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from .session_type import Shape, expression_template


@dataclass(frozen=True)
class Automaton:
    """The graph as the rules derived it. Everything is in the order of the manifest's phases."""

    phases: Mapping[str, str]
    """Each phase's kind, by id."""
    _shape: Shape = field(repr=False)
    _refined: tuple[tuple[str, str, str, str], ...] = field(default=(), repr=False)
    """The loop's rows of the relation `refined`."""

    @property
    def entries(self) -> tuple[str, ...]:
        return tuple(phase for phase, _ in self._pairs("entry"))

    @property
    def finals(self) -> tuple[str, ...]:
        return tuple(phase for phase, _ in self._pairs("final"))

    @property
    def forks(self) -> tuple[str, ...]:
        return tuple(phase for phase, _ in self._pairs("fork"))

    @property
    def repeats(self) -> tuple[str, ...]:
        return tuple(phase for phase, _ in self._pairs("repeats"))

    @property
    def guards(self) -> dict[tuple[str, str], str]:
        """The condition of each edge that has one."""
        return {(p, q): text for p, key, q, text in self._refined if key == "guards"}

    @property
    def refinements(self) -> dict[str, dict[str, list[str]]]:
        """By phase: its `requires_kappa`, and those of its refinements that are lists."""
        found: dict[str, dict[str, list[str]]] = {}
        for phase, key, _, value in self._refined:
            if key != "guards":
                found.setdefault(phase, {}).setdefault(key, []).append(value)
        return found

    @property
    def edges(self) -> tuple[tuple[str, str], ...]:
        """The edges within an iteration."""
        return self._pairs("edge")

    @property
    def restarts(self) -> tuple[tuple[str, str], ...]:
        return self._pairs("restart")

    @property
    def session_type(self) -> str | None:
        """The runs as a regular expression. None if there is no run, or if `too_large`."""
        template = expression_template(self._shape)
        return template.format(*self.phases) if template else None

    @property
    def too_large(self) -> bool:
        """A densely connected graph has no expression of a size that anyone could read."""
        return expression_template(self._shape) is None

    def _pairs(self, wanted: str) -> tuple[tuple[str, str], ...]:
        names = list(self.phases)
        return tuple((names[i], names[j]) for part, i, j in self._shape if part == wanted)
