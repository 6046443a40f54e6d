"""What the JSON and YAML readers return."""

from typing import Any, NamedTuple

from ..errors import InputError
from .source import Document


class Parsed(NamedTuple):
    document: Document
    value: Any
    flaw: InputError | None = None
    """Such as a duplicate key: fatal if the document is one of ours, and ignored if it is not."""
