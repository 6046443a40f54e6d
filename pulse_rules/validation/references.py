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
            value = value.get(str(key)) if isinstance(value, Mapping) else None
    return value


def target_of(reference: object, root: Any) -> Any:
    """What a `$ref` of the form `#/a/b` points to. None for any other kind."""
    start, *steps = unquote(str(reference)).split("/")
    keys = (step.replace("~1", "/").replace("~0", "~") for step in steps)
    return lookup(root, keys) if start == "#" else None


def follow(schema: Any, root: Any) -> Mapping[str, Any]:
    """A schema laid over what its `$ref` points to: good for advice, but not for a verdict."""
    merged = schema if isinstance(schema, dict) else {}
    followed = []
    while (reference := merged.get("$ref")) not in followed:
        followed.append(reference)
        if isinstance(target := target_of(reference, root), dict):
            merged = target | {key: value for key, value in merged.items() if key != "$ref"}
    return merged
