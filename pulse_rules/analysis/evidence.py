"""What a pack's reader hands to its rules, and what their findings are placed by."""

from abc import ABC, abstractmethod
from collections.abc import Set

from ..datalog.packed import PackedRows
from ..datalog.syntax import Row, Value
from ..errors import InputError
from ..packs.pulse.lowering.documents import Entry
from ..results.findings import Location


class Evidence(ABC):
    def __init__(self) -> None:
        self.facts: dict[str, PackedRows] = {}
        self.samples: dict[str, tuple[object, ...]] = {}
        """A fact of each relation, from a reader that may disagree with the declarations."""
        self.entries: dict[int, Entry] = {}
        """The subjects by number, in the order read."""
        self.errors: list[InputError] = []
        self.passed_over = 0
        self.reported: Set[int] | None = None
        """The subjects to report on, if the others are only there to check them with."""

    @abstractmethod
    def locate(self, relation: str, row: Row) -> Location | None:
        """Where an input fact was first written."""

    def files(self) -> list[str]:
        return [entry.path for entry in self.entries.values()]

    def locate_phase(self, subject: object, phase_id: Value) -> Location | None:
        """Where a stop on a finding's run is declared."""
        return None

    def lasting(self, subject: object, column: str, value: Value) -> Value:
        """A value of a finding's head or, if reformatting would change it, a stand-in."""
        return value
