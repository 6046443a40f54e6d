"""What is known of a loop that has no manifest yet, in the names that its source uses."""

from dataclasses import dataclass, field


@dataclass
class PhaseSketch:
    branches: set[frozenset[str]] = field(default_factory=set)
    """Each set of successors that may run together."""
    starts: int = 0
    ends: int = 0
    """How often runs start and end here."""
    is_dead_end: bool = False
    repeats: bool = False
    on_failure: str | None = None
    max_retries: int | None = None
    has_effects: bool = False
    calls: set[str] = field(default_factory=set)
    emitted: dict[str, bool] = field(default_factory=dict)
    consumed: dict[str, bool] = field(default_factory=dict)
    """For each token, whether that is so every time."""
    arrivals: set[str] = field(default_factory=set)
    kept: set[str] = field(default_factory=set)
    """The tokens that come from outside the run, and those emitted here that the run takes."""
    sends: set[tuple[str, str]] = field(default_factory=set)
    """A token and the loop that it goes to, which is "" if that is not known."""

    @property
    def successors(self) -> set[str]:
        return set().union(*self.branches)


@dataclass
class Sketch:
    loop_id: str
    version: str
    phases: dict[str, PhaseSketch] = field(default_factory=dict)
    assumptions: list[str] = field(default_factory=list)

    def in_order(self) -> list[str]:
        """From the commonest start on, so that only an edge that closes a cycle leads back up."""
        seen, order = set[str](), list[str]()
        for root in sorted(self.phases, key=lambda name: (-self.phases[name].starts, name)):
            finished, path = [], [(root, iter([root]))]
            while path:
                name = next((each for each in path[-1][1] if each not in seen), None)
                if name is None:
                    finished.append(path.pop()[0])
                else:
                    seen.add(name)
                    path.append((name, iter(sorted(self.phases[name].successors, reverse=True))))
            order += reversed(finished[:-1])
        return order
