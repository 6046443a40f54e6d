"""Flattens a valid choreography into steps, with its blocks opened and the others inlined."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ....reading import limits
from ....reading.source import Origin, locate


class Written(NamedTuple):
    """Some text, and where it stands."""

    text: str
    origin: Origin


class Script(NamedTuple):
    value: dict[str, Any]
    root: Origin


@dataclass
class Step:
    name: str
    entry: dict[str, Any]
    origin: Origin
    after: list[Written]
    guards: list[Written] = field(default_factory=list)
    opens_entry: bool = True
    """False for an inlined step that comes after another of those inlined with it."""
    blocks: list[tuple[int, int, Origin]] = field(default_factory=list)
    """Each `parallel` around it: its number, the member that holds the step, and its place."""

    @property
    def guard(self) -> Written | None:
        texts = list(dict.fromkeys(guard.text for guard in self.guards))
        whole = texts[0] if len(texts) == 1 else " && ".join(f"({text})" for text in texts)
        return Written(whole, self.guards[-1].origin) if texts else None


class Flattened:
    def __init__(self, script: Script, others: Mapping[str, Script | None]) -> None:
        """`others` has each choreography that may be inlined, or None for an invalid one."""
        self.names: list[Written] = []
        self.not_inlined: list[tuple[Written, str]] = []
        """The id of each choreography that could not be inlined, and the cause."""
        self._others = others
        self._blocks = self._size = 0
        self._last_steps: dict[str, list[str]] = {}
        self.steps = self._script(script, "", [script])

    def _script(self, script: Script, prefix: str, within: list[Script]) -> list[Step]:
        entries, origin = script.value["global_type"], (script.root, "global_type")
        steps = [step for _, step in self._entries(entries, origin, prefix, within)]
        for step in steps:
            resolved = {
                name: Written(name, earlier.origin)
                for earlier in step.after
                for name in self._last_steps.get(earlier.text, [earlier.text])
            }
            step.after = list(resolved.values())
        return steps

    def _entries(
        self, entries: Sequence[dict[str, Any]], origin: Origin, prefix: str, within: list[Script]
    ) -> Iterator[tuple[int, Step]]:
        for index, entry in enumerate(entries):
            at = (origin, index)
            after = [
                Written(prefix + name_of(earlier), (at, "after", number))
                for number, earlier in enumerate(entry.get("after", ()))
            ]
            if "parallel" in entry:
                steps = self._parallel(entry, at, prefix, within, after)
            else:
                name = prefix + name_of(entry["step"])
                self.names.append(Written(name, (at, "step")))
                guards = [Written(entry.get("guard", ""), (at, "guard"))]
                guards *= bool(guards[0].text.strip())
                if "choreography" in entry:
                    inner = Written(entry["choreography"], (at, "choreography"))
                    steps = self._inlined(name, inner, within, after, guards)
                else:
                    self._count_step(at)
                    steps = [Step(name, entry, at, after, guards)]
            yield from ((index, step) for step in steps)

    def _parallel(
        self,
        entry: dict[str, Any],
        at: Origin,
        prefix: str,
        within: list[Script],
        after: list[Written],
    ) -> list[Step]:
        block, self._blocks = self._blocks, self._blocks + 1
        members = list(self._entries(entry["parallel"], (at, "parallel"), prefix, within))
        for member, step in members:
            step.after += after * step.opens_entry
            step.blocks.append((block, member, (at, "parallel")))
        return [step for _, step in members]

    def _inlined(
        self,
        name: str,
        inner: Written,
        within: list[Script],
        after: list[Written],
        guards: list[Written],
    ) -> list[Step]:
        script = self._others.get(inner.text)
        if script is None or any(script is each for each in within):
            cause = "cyclic" if script else "invalid" if inner.text in self._others else "missing"
            self.not_inlined.append((inner, cause))
            self._count_step(inner.origin)
            return []
        if len(within) > limits.INLINING.most:
            raise limits.INLINING.exceeded(locate(inner.origin))
        steps = self._script(script, f"{name}.", [*within, script])
        followed = {earlier.text for step in steps for earlier in step.after}
        self._last_steps[name] = [step.name for step in steps if step.name not in followed]
        # A step that a chooser skips does not hold back its own later ones, so they need the guard.
        choosers = {step.entry["from"] for step in steps if not step.after}
        for step in steps:
            step.guards[:0] = guards * (step.entry["from"] in choosers)
            step.opens_entry = not step.after
            step.after = step.after or list(after)
        return steps

    def _count_step(self, origin: Origin) -> None:
        self._size += 1
        if self._size > limits.STEPS.most:
            raise limits.STEPS.exceeded(locate(origin))


def name_of(step: str | float) -> str:
    return step if isinstance(step, str) else str(int(step))


def entries_in(
    entries: object, origin: Origin, depth: int = 0
) -> Iterator[tuple[Any, Origin, int]]:
    """Every entry of a `global_type`, valid or not, with the number of blocks around it."""
    for index, entry in enumerate(entries if isinstance(entries, list) else ()):
        yield entry, (origin, index), depth
        if isinstance(entry, dict) and "parallel" in entry:
            yield from entries_in(entry["parallel"], (origin, index, "parallel"), depth + 1)
