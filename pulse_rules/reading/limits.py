"""The sizes past which input is refused."""

from typing import NamedTuple

from ..errors import InputError
from ..results.findings import Location


class Limit(NamedTuple):
    most: int
    wording: str

    def exceeded(self, location: Location) -> InputError:
        return InputError("limit-exceeded", f"this is over the limit of {self.wording}", location)


DOCUMENT_BYTES = Limit(16 * 2**20, "16 MiB a document")
LINE_BYTES = Limit(16 * 2**20, "16 MiB a trace line")
SIGNAL_BYTES = Limit(4 * 2**20, "4 MiB a signal's payload")
SHARED_RECORD_TOKENS = Limit(2_048, "2,048 tokens a list, in a span or a batch on one line")
DEPTH = Limit(64, "64 levels of nesting")
YAML_NODES = Limit(100_000, "100,000 nodes after YAML aliases expand")
PHASES = Limit(2_000, "2,000 phases a loop")
STEPS = Limit(2_000, "2,000 steps a choreography")
INLINING = Limit(32, "32 choreographies inlined one within another")
PREDICATE_LENGTH = Limit(4_096, "4,096 characters a predicate")

LATEST_TIME_NS = 9 * 10**18
"""An audit counts nanoseconds in 64 bits. facts/pulse/traces/events.sql has the same bound."""
TIME_RANGE = "from 1970 up to 2255-03-14T16:00:00Z"
