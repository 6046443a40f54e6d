"""Input facts, each with the place where it was written."""

from collections import defaultdict
from typing import Any

from ..datalog.syntax import Row
from ..reading.source import Origin


class Facts(defaultdict[str, list[tuple[Any, ...]]]):
    """Rows by relation. Each row is the fact's values followed by its Origin."""

    def __init__(self) -> None:
        super().__init__(list)
        self._by_first: dict[str, dict[object, list[tuple[Any, ...]]]] = {}
        self._origins: dict[tuple[str, object], dict[Row, Origin]] = {}

    def discard(self, document: int) -> None:
        """Take back the facts of the document that was lowered last."""
        for rows in self.values():
            while rows and rows[-1][0] == document:
                rows.pop()

    def origin(self, relation: str, row: Row) -> Origin:
        """Where a fact was first written. Call this only once all facts are in."""
        if relation not in self._by_first:
            groups = self._by_first[relation] = defaultdict(list)
            for each in self[relation]:
                groups[each[0]].append(each)
        if (key := (relation, row[0])) not in self._origins:
            rows = reversed(self._by_first[relation][row[0]])
            self._origins[key] = {each[:-1]: each[-1] for each in rows}
        return self._origins[key][row]
