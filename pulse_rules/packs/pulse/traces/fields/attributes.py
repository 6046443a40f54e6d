"""Lists in the attributes of a span or an XES event, which many writers can only give as text."""

import json
import re
from ast import literal_eval
from collections.abc import Collection
from contextlib import suppress
from typing import Any


def with_lists(attributes: dict[str, Any], paths: Collection[str]) -> dict[str, Any]:
    return attributes | {path: _as_list(attributes[path]) for path in paths if path in attributes}


def _as_list(value: Any) -> Any:
    """JSON or Python in a string, or names with commas between them. Its members may be JSON."""
    if isinstance(value, list):
        return [_parsed(member, "{") for member in value]
    if not isinstance(value, str):
        return value
    if value.startswith("{"):
        return [_parsed(value, "{")]
    if value.startswith("["):
        return _parsed(value, "[")
    return None if value == "nan" else re.findall(r"[^,\s](?:[^,]*[^,\s])?", value)


def _parsed(value: Any, opening: str) -> Any:
    if isinstance(value, str) and value.startswith(opening):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
        with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return json.loads(json.dumps(literal_eval(value)))
    return value
