"""Questions about payload schemas."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from ....reading.source import pointer_to
from ....validation.references import target_of

_Path = tuple[str, ...]
_Kind = Literal["addition", "removal", "other"]

_ANNOTATIONS = {
    *("$schema", "$id", "$anchor", "$comment", "$defs", "definitions"),
    *("title", "description", "examples", "default", "deprecated"),
}
_ONE_SCHEMA = {"items", "additionalProperties", "then", "else"}
_SCHEMA_LISTS = {"prefixItems", "anyOf", "oneOf"}

# A recursive schema has fields at every depth; past this many, the rest is left open.
_MAX_FIELDS = 2_000
_MAX_FIELD_DEPTH = 8


class Difference(NamedTuple):
    text: str
    kind: _Kind
    """`addition` and `removal` are of an optional property."""


class _Merged:
    """What several schemas demand together, with `$ref` and the `combining` keywords followed."""

    def __init__(
        self, schemas: Iterable[Any], root: Any, combining: Sequence[str] = ("allOf",)
    ) -> None:
        self.properties: dict[str, list[Any]] = defaultdict(list)
        self.required: set[str] = set()
        self.keywords: dict[str, list[Any]] = defaultdict(list)
        seen = set()
        waiting = list(schemas)
        for schema in waiting:
            if schema is False:
                self.keywords["not"].append({})
            if isinstance(schema, Mapping) and id(schema) not in seen:
                seen.add(id(schema))
                for keyword, value in schema.items():
                    if keyword == "$ref" and (target := target_of(value, root)) is not None:
                        waiting.append(target)
                    elif keyword in combining and isinstance(value, list):
                        waiting += value
                    else:
                        self._add(keyword, value)

    def _add(self, keyword: str, value: Any) -> None:
        if keyword == "properties" and isinstance(value, Mapping):
            for name, schema in value.items():
                self.properties[name].append(schema)
        elif keyword == "required" and isinstance(value, list):
            self.required.update(map(str, value))
        elif keyword not in _ANNOTATIONS:
            self.keywords[keyword].append(value)


def is_additive_extension(new: Mapping[str, Any], old: Mapping[str, Any]) -> bool:
    """Whether the schema `new` differs from `old` only by optional properties, at any depth."""
    return not extension_faults(new, old)


def extension_faults(new: Mapping[str, Any], old: Mapping[str, Any]) -> list[str]:
    """Each way in which `new` is not an additive extension of `old`, as `PATH: what changed`.

    A path names properties as a JSON Pointer does, with `*` for the entries of a list.
    """
    if not (isinstance(new, Mapping) and isinstance(old, Mapping)):
        raise TypeError("expected two JSON Schemas as dicts, such as a Token's payload_schema")
    return [text for text, kind in differences(new, old) if kind != "addition"]


def differences(new: Mapping[str, Any], old: Mapping[str, Any]) -> list[Difference]:
    same_definitions = all(new.get(key) == old.get(key) for key in ("$defs", "definitions"))
    found: set[Difference] = set()
    compared = set()
    waiting: list[tuple[list[Any], list[Any], _Path]] = [([new], [old], ())]
    for afters, befores, path in waiting:
        if (pair := (frozenset(map(id, afters)), frozenset(map(id, befores)))) not in compared:
            compared.add(pair)
            after, before = _Merged(afters, new), _Merged(befores, old)
            for at, change, kind in _changes(after, before, path, same_definitions):
                found.add(Difference(f"{pointer_to(at) or '/'}: {change}", kind))
            waiting += _inner_pairs(after, before, path)
    return sorted(found)


def _changes(
    new: _Merged, old: _Merged, path: _Path, same_definitions: bool
) -> Iterator[tuple[_Path, str, _Kind]]:
    """What changed in one schema, not counting the schemas inside it."""
    removed = old.properties.keys() - new.properties.keys()
    for name in removed:
        was_optional = name not in old.required | new.required
        yield (*path, name), "was removed or renamed", "removal" if was_optional else "other"
    for name in new.properties.keys() - old.properties.keys() - (new.required - old.required):
        yield (*path, name), "was added", "addition"
    for name in new.required - old.required:
        yield (*path, name), "is newly required", "other"
    for name in old.required - new.required - removed:
        yield (*path, name), "is no longer required", "other"
    for keyword in new.keywords.keys() | old.keywords.keys():
        after, before = (_spell(keyword, each.keywords.get(keyword, [])) for each in (new, old))
        if after != before:
            yield path, f"`{keyword}` changed from {before} to {after}", "other"
        elif not same_definitions and (keyword.startswith("$") or '"$ref"' in after):
            problem = "refers to definitions that changed, and cannot be compared"
            yield path, f"`{keyword}` {problem}", "other"


def _spell(keyword: str, values: Sequence[Any]) -> str:
    """A keyword's values, spelt so that what must not change can be compared as text."""
    if keyword in _ONE_SCHEMA and not any(isinstance(value, list) for value in values):
        return "false" if any(value is False for value in values) else "a schema"
    spellings = set()
    for value in values:
        if keyword in _SCHEMA_LISTS and isinstance(value, list):
            spellings.add(f"a list of {len(value)}")
        else:
            options = value if keyword in ("type", "enum") and isinstance(value, list) else [value]
            spellings.add(" or ".join(sorted(map(_as_json, options))))
    return " and ".join(sorted(spellings)) or "nothing"


def _as_json(value: Any) -> str:
    whole = isinstance(value, float) and value.is_integer()
    return json.dumps(int(value) if whole else value, sort_keys=True)


def _inner_pairs(
    new: _Merged, old: _Merged, path: _Path
) -> Iterator[tuple[list[Any], list[Any], _Path]]:
    for name in sorted(old.properties.keys() & new.properties.keys()):
        yield new.properties[name], old.properties[name], (*path, name)
    for keyword in sorted(new.keywords.keys() | old.keywords.keys()):
        afters, befores = new.keywords.get(keyword, []), old.keywords.get(keyword, [])
        if keyword in _ONE_SCHEMA and not any(each is False for each in afters + befores):
            yield afters, befores, path if keyword in ("then", "else") else (*path, "*")
        elif keyword in _SCHEMA_LISTS:
            pairs = zip(_entries(afters), _entries(befores), strict=False)
            yield from (([after], [before], path) for after, before in pairs)


def _entries(lists: Iterable[Any]) -> list[Any]:
    return [entry for each in lists if isinstance(each, list) for entry in each]


class Field(NamedTuple):
    path: str
    """Dotted, and "" for the payload itself."""
    is_open: bool
    """Any path below it may exist too, since it declares none."""
    is_closed: bool
    """It refuses a property that it does not declare."""
    texts: Sequence[str] | None
    """The only texts that it may be, if it lists its values."""


def payload_fields(root: Any) -> Iterator[Field]:
    waiting: list[tuple[list[Any], _Path]] = [([root], ())]
    for index, (schemas, path) in enumerate(waiting):
        merged = _Merged(schemas, root, ("allOf", "anyOf", "oneOf"))
        cut_off = len(path) == _MAX_FIELD_DEPTH or index > _MAX_FIELDS
        may_be_object = "object" in str(merged.keywords.get("type", "object"))
        # Only what every payload must meet can rule something out.
        demands = [_Merged([schema], root).keywords for schema in schemas]
        yield Field(
            path=".".join(path),
            is_open=may_be_object and (cut_off or not merged.properties),
            is_closed=all(map(_refuses_others, demands)),
            texts=_listed_texts(demands),
        )
        if not cut_off:
            waiting += ((inner, (*path, name)) for name, inner in merged.properties.items())


def _refuses_others(keywords: Mapping[str, list[Any]]) -> bool:
    limits = (*keywords.get("additionalProperties", ()), *keywords.get("unevaluatedProperties", ()))
    return any(each is False for each in limits) and "patternProperties" not in keywords


def _listed_texts(demands: Iterable[Mapping[str, list[Any]]]) -> list[str] | None:
    texts = set()
    for keywords in demands:
        lists = [*keywords.get("enum", ()), *([each] for each in keywords.get("const", ()))]
        if not (lists := [each for each in lists if isinstance(each, list)]):
            return None
        texts |= {value for each in lists for value in each if isinstance(value, str)}
    return sorted(texts)
