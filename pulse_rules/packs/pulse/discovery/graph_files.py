"""Picks the LangGraph graphs out of the sources of a discovery."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ....errors import InputError, UsageError
from ....reading import limits
from ....reading.documents import read_single, read_value
from ....reading.parsed import Parsed
from ....reading.source import Source
from ....reading.streams import Stream
from ....results.findings import Location
from ...registry import glimpse_of
from .drafting import Draft, draft
from .graphs import GRAPH_KEYS, is_graph, sketch_of_graph
from .naming import loop_id_for, unused


class Graphs:
    def __init__(self) -> None:
        self.found: list[tuple[str, Parsed]] = []
        """Each with the name of its loop."""
        self.errors: list[InputError] = []

    def others(self, sources: Iterable[Any]) -> Iterator[Any]:
        """Takes those that are given as dicts."""
        for each in sources:
            if is_graph(each):
                self.found.append(("graph", read_value(each, f"<graph {len(self.found) + 1}>")))
            elif isinstance(each, list | tuple) and any(map(is_graph, each)):
                yield list(self.others(each))
            else:
                yield each

    def take_file(self, stream: Stream) -> bool:
        """Raises InputError."""
        keys = glimpse_of(stream.name, head := stream.head()).keys
        # In a large graph, only the first of its two keys may be near the start.
        if not (keys >= GRAPH_KEYS or (keys and keys < GRAPH_KEYS and b"__start__" in head)):
            return False
        data = stream.head(limits.DOCUMENT_BYTES.most + 1)
        if len(data) > limits.DOCUMENT_BYTES.most:
            raise limits.DOCUMENT_BYTES.exceeded(Location(stream.name))
        name = os.path.basename(stream.name).partition(".json")[0].strip("<>")
        self.found.append((name, read_single(Source(stream.name, data))))
        return True

    def drafts(self, loop_id: str | None, of_logs: Sequence[Draft]) -> list[Draft]:
        if loop_id is not None and len(self.found) + bool(of_logs) > 1:
            raise UsageError("--loop-id names one loop, so give it one graph or only logs")
        taken, drafts = {each.manifest["loop_id"] for each in of_logs}, []
        for name, parsed in self.found:
            taken.add(chosen := loop_id or unused(loop_id_for(name), taken))
            try:
                drafts.append(draft(sketch_of_graph(parsed.value, (parsed.document,), chosen), ()))
            except InputError as error:
                self.errors.append(error)
        return drafts
