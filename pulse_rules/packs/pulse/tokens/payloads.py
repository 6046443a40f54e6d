"""The fields that a payload schema declares."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ....validation.references import target_of

_Path = tuple[str, ...]

# A recursive schema has fields at every depth; past this many, the rest is left open.
_MAX_FIELDS = 2_000
_MAX_FIELD_DEPTH = 8


class _Merged:
    """What several schemas demand together, with `$ref` and the `combining` keywords followed."""

    def __init__(
        self, schemas: Iterable[Any], root: Any, combining: Sequence[str] = ("allOf",)
    ) -> None:
        self.properties: dict[str, list[Any]] = defaultdict(list)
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
        else:
            self.keywords[keyword].append(value)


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
