from typing import NamedTuple

from ..reading.source import AT_KEY, Key, Origin


class Fault(NamedTuple):
    """One thing that a schema refuses, and what to write instead."""

    keys: tuple[Key, ...]
    problem: str
    advice: str
    at_key: bool = False

    def origin(self, root: object) -> Origin:
        return (root, *self.keys, AT_KEY) if self.at_key else (root, *self.keys)
