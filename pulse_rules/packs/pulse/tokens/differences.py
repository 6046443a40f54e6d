"""Compares two payload schemas, keyword by keyword, once their references have been followed.

It finds no difference only where the two accept the same payloads. What it cannot follow, or cannot
tell from a narrowing, is `unknown`.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012, specification_with

from ....reading.source import pointer_to

_Path = tuple[str, ...]
_Kind = Literal["addition", "removal", "other", "unknown"]

_VALUES = {
    *("type", "enum", "const", "format", "pattern", "multipleOf", "minimum", "maximum"),
    *("exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength", "minItems", "maxItems"),
    *("uniqueItems", "minContains", "maxContains", "minProperties", "maxProperties"),
    *("dependentRequired", "contentEncoding", "contentMediaType"),
}
# A change inside these is a change of the same kind to the whole.
_NESTED = {"items", "additionalProperties", "additionalItems", "then", "else"}
_UNEVALUATED = {"unevaluatedProperties", "unevaluatedItems"}
# Inside these, even an optional property can change which payloads are valid.
_TESTS = {"not", "if", "contains", "propertyNames", *_UNEVALUATED}
_BY_NAME = {"patternProperties", "dependentSchemas", "dependencies"}
_LISTS = {"prefixItems", "anyOf", "oneOf"}
_DYNAMIC = {"$dynamicRef", "$recursiveRef"}
_OLD_DRAFTS = ("draft-03", "draft-04", "draft-06", "draft-07")
_MOST_PAIRS = 20_000


class Difference(NamedTuple):
    text: str
    kind: _Kind
    """`addition` and `removal` are of an optional property."""


class _Part(NamedTuple):
    """A schema, with what its references are resolved against."""

    schema: Any
    resolver: Any
    draft: str

    def inner(self, schema: Any) -> "_Part":
        if not isinstance(schema, Mapping):
            return self._replace(schema=schema)
        resource = specification_with(self.draft, DRAFT202012).create_resource(schema)
        return _Part(schema, self.resolver.in_subresource(resource), self.draft)


def _root(schema: Mapping[str, Any]) -> _Part:
    resource = Resource.from_contents(schema, default_specification=DRAFT202012)
    return _Part(schema, Registry().resolver_with_root(resource), str(schema.get("$schema", "")))


class _Merged:
    """What several schemas demand together, with `$ref` and `allOf` followed."""

    def __init__(self, parts: Iterable[_Part]) -> None:
        self.properties: dict[str, list[_Part]] = defaultdict(list)
        self.required: set[str] = set()
        self.values: dict[str, set[str]] = defaultdict(set)
        self.inner: dict[str, list[_Part]] = defaultdict(list)
        self.limits: list[tuple[set[str], _Part]] = []
        """Each schema that limits its other properties, with the names that it exempts."""
        self.unfollowed: set[str] = set()
        self.parts = 0
        seen, waiting = set(), list(parts)
        for part in waiting:
            if part.schema is False:
                self.values["false"].add("true")
            if isinstance(part.schema, Mapping) and id(part.schema) not in seen:
                seen.add(id(part.schema))
                waiting += self._read(part)

    def _read(self, part: _Part) -> Iterator[_Part]:
        schema, is_old = part.schema, any(draft in part.draft for draft in _OLD_DRAFTS)
        if "$ref" in schema:
            try:
                target = part.resolver.lookup(str(schema["$ref"]))
                yield _Part(target.contents, target.resolver, part.draft)
            except Unresolvable:
                self.unfollowed.add(f"`$ref` to {schema['$ref']}")
            if is_old:
                return
        yield from map(part.inner, schema.get("allOf", ()))
        self.unfollowed |= {f"`{keyword}`" for keyword in _DYNAMIC & schema.keys()}
        for name, inner in schema.get("properties", {}).items():
            self.properties[name].append(part.inner(inner))
        self.required.update(schema.get("required", ()))
        for keyword in (_VALUES & schema.keys()) - _unknown_to(is_old):
            self.values[keyword].add(_spelt(keyword, schema[keyword]))
        applicators = _NESTED | _TESTS | _BY_NAME | _LISTS
        for keyword in (applicators & schema.keys()) - _unknown_to(is_old):
            if schema[keyword] not in (True, {}) or keyword not in _NESTED:
                is_tuple = keyword == "items" and isinstance(schema[keyword], list)
                self.inner["prefixItems" if is_tuple else keyword].append(
                    part.inner(schema[keyword])
                )
        if schema.get("additionalProperties", True) not in (True, {}):
            self.limits.append((set(schema.get("properties", ())), part))
        self.parts += bool(
            schema.keys() & {"if", "then", "else", "prefixItems", "items", "contains"}
        )

    def is_limited(self, name: str) -> bool:
        """Whether some schema here limits that property without declaring it."""
        return any(name not in exempt for exempt, _ in self.limits)

    def is_refused(self, name: str) -> bool:
        closed = (each for each in self.limits if each[1].schema["additionalProperties"] is False)
        return any(name not in names and "patternProperties" not in p.schema for names, p in closed)


def _unknown_to(is_old_draft: bool) -> set[str]:
    if not is_old_draft:
        return set()
    later = {"prefixItems", "dependentRequired", "dependentSchemas", "minContains", "maxContains"}
    return later | _UNEVALUATED


def _spelt(keyword: str, value: Any) -> str:
    options = value if keyword in ("type", "enum") and isinstance(value, list) else [value]
    whole = (int(v) if isinstance(v, float) and v.is_integer() else v for v in options)
    return " or ".join(sorted(json.dumps(each, sort_keys=True) for each in whole))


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
    if json.dumps(new, sort_keys=True) == json.dumps(old, sort_keys=True):
        return []
    found = _Comparison().between([_root(new)], [_root(old)], ())
    return sorted(
        {Difference(f"{pointer_to(at) or '/'}: {text}", kind) for at, text, kind in found}
    )


_Change = tuple[_Path, str, _Kind]


class _Comparison:
    def __init__(self) -> None:
        self._open: set[object] = set()
        self._pairs_left = _MOST_PAIRS

    def between(self, new: Sequence[_Part], old: Sequence[_Part], path: _Path) -> list[_Change]:
        """A pair that is being compared already has no further difference to give."""
        pair = tuple(frozenset(id(each.schema) for each in side) for side in (new, old))
        if pair in self._open:
            return []
        self._pairs_left -= 1
        if self._pairs_left < 0 or len(self._open) > 100:
            return [((), "is too large to compare", "unknown")]
        self._open.add(pair)
        after, before = _Merged(new), _Merged(old)
        changes = [*self._of_properties(after, before, path), *self._of_rest(after, before, path)]
        self._open.remove(pair)
        unfollowed = sorted(after.unfollowed | before.unfollowed)
        return [*changes, *((path, f"{each} cannot be followed", "unknown") for each in unfollowed)]

    def _of_properties(self, new: _Merged, old: _Merged, path: _Path) -> Iterator[_Change]:
        removed = old.properties.keys() - new.properties.keys()
        for name in removed:
            was_optional = name not in old.required | new.required
            yield (*path, name), "was removed or renamed", "removal" if was_optional else "other"
        for name in new.properties.keys() - old.properties.keys() - (new.required - old.required):
            yield (*path, name), *_addition(name, new, old)
        for name in new.required - old.required:
            yield (*path, name), "is newly required", "other"
        for name in old.required - new.required - removed:
            yield (*path, name), "is no longer required", "other"
        for name in sorted(old.properties.keys() & new.properties.keys()):
            if new.is_refused(name) != old.is_refused(name):
                now = "now" if new.is_refused(name) else "no longer"
                yield (*path, name), f"is {now} refused by an `additionalProperties`", "other"
            elif new.is_limited(name) != old.is_limited(name):
                yield (*path, name), "comes under another `additionalProperties`", "unknown"
            yield from self.between(new.properties[name], old.properties[name], (*path, name))

    def _of_rest(self, new: _Merged, old: _Merged, path: _Path) -> Iterator[_Change]:
        for keyword in new.values.keys() | old.values.keys():
            after, before = (
                " and ".join(sorted(s.values[keyword])) or "nothing" for s in (new, old)
            )
            if after != before:
                yield path, f"`{keyword}` changed from {before} to {after}", "other"
        for keyword in sorted(new.inner.keys() | old.inner.keys()):
            afters, befores = new.inner[keyword], old.inner[keyword]
            if (after := _outline(keyword, afters)) != (before := _outline(keyword, befores)):
                yield path, f"`{keyword}` changed from {before} to {after}", "other"
            elif keyword in _NESTED and after != "false":
                inside = path if keyword in ("then", "else") else (*path, "*")
                yield from self.between(afters, befores, inside)
            elif after != "false":
                for one, other in zip(afters, befores, strict=True):
                    yield from self._of_applicator(keyword, one, other, path)
        # These keywords depend on their neighbours, which merging several schemas would hide.
        if max(new.parts, old.parts) > 1 and _arrangement(new) != _arrangement(old):
            yield path, "its conditions or lists are arranged in another way", "unknown"

    def _of_applicator(self, keyword: str, new: _Part, old: _Part, path: _Path) -> list[_Change]:
        afters, befores = _members(keyword, new), _members(keyword, old)
        if keyword in ("anyOf", "oneOf"):
            afters = self._matched(afters, befores, path)
        changes = [
            change
            for after, before in zip(afters, befores, strict=True)
            for change in self.between([after], [before], path)
        ]
        if keyword in ("anyOf", "prefixItems") or (keyword == "oneOf" and _are_tagged(befores)):
            return changes
        # A payload may now match a branch or a test that it did not, or the other way round.
        return [
            (at, f"{text}, inside `{keyword}`", kind if kind == "other" else "unknown")
            for at, text, kind in changes
        ]

    def _matched(self, afters: list[_Part], befores: list[_Part], path: _Path) -> list[_Part]:
        """The new branches, each in the place of the old one that it is most like."""
        left, matched = list(range(len(afters))), []
        for before in befores:
            costs = {}
            for index in left:
                changes = self.between([afters[index]], [before], path)
                costs[index] = sum(kind != "addition" for *_, kind in changes), len(changes)
                if not changes:
                    break
            left.remove(best := min(costs, key=costs.__getitem__))
            matched.append(afters[best])
        return matched


def _addition(name: str, new: _Merged, old: _Merged) -> tuple[str, _Kind]:
    closed = [each for each in old.inner["unevaluatedProperties"] if each.schema is False]
    if old.is_refused(name) or closed:
        return "was added, but the old schema refuses it", "other"
    if name in old.required:
        return "was required, and now has a schema", "other"
    # Another keyword may have said what it could be, and so told senders that they could use it.
    others = {"patternProperties", "unevaluatedProperties", "propertyNames"}
    parts = [part for keyword, each in old.inner.items() for part in each if keyword != "items"]
    is_spoken_of = any(json.dumps(name) in json.dumps(part.schema) for part in parts)
    if old.is_limited(name) or is_spoken_of or any(map(old.inner.get, others)):
        return "was added where other keywords speak of it", "unknown"
    return "was added", "addition"


def _outline(keyword: str, parts: Sequence[_Part]) -> str:
    """What must be alike before the schemas inside can be compared."""
    if keyword in _NESTED:
        return "false" if any(each.schema is False for each in parts) else "a schema"
    if keyword in _BY_NAME:
        spellings = [json.dumps(_names_only(each.schema), sort_keys=True) for each in parts]
    elif keyword in _LISTS:
        spellings = [f"a list of {len(each.schema)}" for each in parts]
    else:
        spellings = ["false" if each.schema is False else "a schema" for each in parts]
    return " and ".join(spellings) or "nothing"


def _names_only(by_name: Mapping[str, Any]) -> dict[str, Any]:
    return {name: each if isinstance(each, list) else "…" for name, each in by_name.items()}


def _members(keyword: str, part: _Part) -> list[_Part]:
    if keyword in _BY_NAME:
        return [part.inner(schema) for _, schema in sorted(part.schema.items())]
    return list(map(part.inner, part.schema)) if keyword in _LISTS else [part]


def _are_tagged(branches: Sequence[_Part]) -> bool:
    """Whether a required property has another `const` in each, so that no payload matches two."""
    merged = [_Merged([each]) for each in branches]
    for name in set.intersection(*(each.required for each in merged)) if merged else ():
        tags = [frozenset(_Merged(each.properties[name]).values["const"]) for each in merged]
        if all(tags) and len(set(tags)) == len(tags):
            return True
    return False


def _arrangement(merged: _Merged) -> str:
    keywords = ("if", "then", "else", "prefixItems", "items", "contains")
    return json.dumps([[each.schema for each in merged.inner[k]] for k in keywords], sort_keys=True)
