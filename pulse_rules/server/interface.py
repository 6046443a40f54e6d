"""Reads interface.yaml, and holds a call's arguments to it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..reading.documents import read_single
from ..validation.schema import Schema
from .replies import refuse_faults

INTERFACE: dict[str, Any] = read_single(str(Path(__file__).with_suffix(".yaml"))).value


class Tool:
    def __init__(self, name: str, entry: Mapping[str, Any]) -> None:
        self.name, self.description, self.hints = name, entry["description"], entry["hints"]
        self._arguments: dict[str, dict[str, Any]] = entry["arguments"]
        self._required: list[str] = entry.get("required", [])
        self.input_schema = {
            "type": "object",
            "properties": self._arguments,
            "required": self._required,
            "additionalProperties": False,
        }
        self._schema = Schema(self.input_schema)
        self._defaults = {k: v["default"] for k, v in self._arguments.items() if "default" in v}

    def read(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Raises RefusalError. An optional argument that is null is one that was left out."""
        arguments = {k: v for k, v in given.items() if v is not None or k in self._required}
        refuse_faults(f"invalid call of {self.name}", self._schema.faults(arguments, "the call"))
        # To JSON Schema, 5.0 is an integer.
        whole = (name for name in arguments if self._arguments[name]["type"] == "integer")
        return self._defaults | arguments | {name: int(arguments[name]) for name in whole}


TOOLS = {name: Tool(name, entry) for name, entry in INTERFACE["tools"].items()}
