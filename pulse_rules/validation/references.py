"""Follows `$ref`s within one schema document."""

from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import unquote


def lookup(value: Any, keys: Iterable[str | int]) -> Any:
    """The value at the end of these keys, or None."""
    for key in keys:
        if isinstance(value, list) and str(key).isdecimal() and int(key) < len(value):
            value = value[int(key)]
        else:
            value = value.get(str(key)) if isinstance(value, dict) else None
    return value


def follow(schema: Any, root: Any) -> Mapping[str, Any]:
    """A schema with what its `$ref` points to merged in. Any other kind of `$ref` is left alone."""
    if not isinstance(schema, dict):
        return {"not": {}} if schema is False else {}
    followed = set()
    while (reference := str(schema.get("$ref", ""))).partition("/")[0] == "#":
        steps = unquote(reference).split("/")[1:]
        target = lookup(root, (step.replace("~1", "/").replace("~0", "~") for step in steps))
        if reference in followed or not isinstance(target, dict):
            break
        followed.add(reference)
        schema = target | {key: value for key, value in schema.items() if key != "$ref"}
    merged: Mapping[str, Any] = schema
    return merged
