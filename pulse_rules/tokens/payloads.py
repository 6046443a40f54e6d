"""Questions about payload schemas."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from ..reading.source import pointer_to
from ..validation.references import follow

_ANNOTATIONS = {
    *("$schema", "$id", "$comment", "$defs", "definitions"),
    *("title", "description", "examples", "default", "deprecated"),
}
_ONE_SCHEMA = {"items", "additionalProperties", "then", "else"}
_SCHEMA_LISTS = {"prefixItems", "allOf", "anyOf", "oneOf"}
_UNORDERED = {"type", "enum"}

# A recursive schema has fields at every depth; past this many, the rest is left open.
_MAX_FIELDS = 2_000
_MAX_FIELD_DEPTH = 8


def is_additive_extension(new: Mapping[str, Any], old: Mapping[str, Any]) -> bool:
    """Whether the schema `new` differs from `old` only by optional properties, at any depth."""
    return not extension_faults(new, old)


def extension_faults(new: Mapping[str, Any], old: Mapping[str, Any]) -> list[str]:
    """Each way in which `new` is not an additive extension of `old`, as `PATH: what changed`.

    A path names properties as a JSON Pointer does, with `*` for the entries of a list.
    """
    new, old = (dict(each) if isinstance(each, Mapping) else each for each in (new, old))
    faults: list[str] = []
    compared: set[tuple[int, int]] = set()
    waiting: list[tuple[Any, Any, tuple[str, ...]]] = [(new, old, ())]
    while waiting:
        after, before, path = waiting.pop()
        if (id(after), id(before)) in compared and isinstance(after, dict):
            continue
        compared.add((id(after), id(before)))
        after, before = follow(after, new), follow(before, old)
        faults += (f"{pointer_to(at) or '/'}: {what}" for at, what in _changes(after, before, path))
        waiting += _subschema_pairs(after, before, path)
    return sorted(set(faults))


def _changes(
    new: Mapping[str, Any], old: Mapping[str, Any], path: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], str]]:
    """What changed in one schema, not counting the schemas inside it."""
    removed = old.get("properties", {}).keys() - new.get("properties", {}).keys()
    now, formerly = set(new.get("required", ())), set(old.get("required", ()))
    yield from (((*path, name), "was removed or renamed") for name in removed)
    yield from (((*path, name), "is newly required") for name in now - formerly)
    yield from (((*path, name), "is no longer required") for name in formerly - now - removed)
    for keyword in (new.keys() | old.keys()) - _ANNOTATIONS - {"properties", "required"}:
        after, before = _canonical(new, keyword), _canonical(old, keyword)
        if after != before:
            yield path, f"`{keyword}` changed from {before} to {after}"


def _canonical(schema: Mapping[str, Any], keyword: str) -> str:
    """A keyword's value, spelt so that what must not change can be compared as text."""
    value = schema.get(keyword)
    if keyword in _ONE_SCHEMA:
        return "false" if value is False else "a schema"
    if keyword not in schema:
        return "nothing"
    if keyword in _SCHEMA_LISTS:
        return f"{len(schema[keyword])} schemas"
    if keyword in _UNORDERED:
        options = value if isinstance(value, list) else [value]
        return " or ".join(sorted(json.dumps(option, sort_keys=True) for option in options))
    return json.dumps(value, sort_keys=True)


def _subschema_pairs(
    new: Mapping[str, Any], old: Mapping[str, Any], path: tuple[str, ...]
) -> Iterator[tuple[Any, Any, tuple[str, ...]]]:
    for name, before in old.get("properties", {}).items():
        if name in new.get("properties", {}):
            yield new["properties"][name], before, (*path, name)
    for keyword in _ONE_SCHEMA & (new.keys() | old.keys()):
        if new.get(keyword) is not False and old.get(keyword) is not False:
            inner = path if keyword in ("then", "else") else (*path, "*")
            yield new.get(keyword), old.get(keyword), inner
    for keyword in _SCHEMA_LISTS:
        for after, before in zip(new.get(keyword, ()), old.get(keyword, ()), strict=False):
            yield after, before, path


def payload_fields(root: Any) -> Iterator[tuple[str, bool]]:
    """Each property's dotted path, and whether any path below it may exist too."""
    waiting: list[tuple[Any, tuple[str, ...]]] = [(root, ())]
    for index, (schema, path) in enumerate(waiting):
        variants = list(_variants(schema, root))
        fields = [field for each in variants for field in each.get("properties", {}).items()]
        cut_off = len(path) == _MAX_FIELD_DEPTH or index > _MAX_FIELDS
        if path:
            types = [each["type"] for each in variants if "type" in each]
            is_free = not fields and (not types or any("object" in each for each in types))
            yield ".".join(path), is_free or (cut_off and bool(fields))
        if not cut_off:
            waiting += ((inner, (*path, name)) for name, inner in fields)


def _variants(schema: Any, root: Any) -> Iterator[Mapping[str, Any]]:
    """A schema, and those that it combines."""
    waiting, seen = [schema], set()
    for each in waiting:
        if id(each) not in seen:
            seen.add(id(each))
            yield (resolved := follow(each, root))
            waiting += (
                part for key in ("allOf", "anyOf", "oneOf") for part in resolved.get(key, ())
            )
