"""A compiled JSON Schema. Nothing that it refers to is ever fetched."""

import json
import os
from functools import cache
from typing import Any

import jsonschema_rs

from ..errors import InputError, InputRule
from ..reading.documents import kind_of, read_single
from ..reading.parsed import Parsed
from ..resources import DATA
from .faults import Fault

MANIFEST_SCHEMA = "pulse-loop-manifest.v0.2.json"
CHOREOGRAPHY_SCHEMA = "pulse-choreography.v0.2.json"
_SHAPE_KEYWORDS = ("type", "required", "$ref", "if")


class Schema:
    def __init__(self, contents: Any) -> None:
        self.contents = contents
        self._validator = jsonschema_rs.validator_for(contents, validate_formats=True, offline=True)

    def __reduce__(self) -> tuple[object, ...]:
        return Schema, (self.contents,)

    def accepts(self, value: Any) -> bool:
        return self._validator.is_valid(value)

    def faults(self, value: Any, called: str = "the document") -> list[Fault]:
        """Each reason to refuse the value, once. Empty if the schema accepts it."""
        if self._validator.is_valid(value):
            return []
        from .wording import explain

        return explain(self._validator.iter_errors(value), self.contents, called)


@cache
def bundled(name: str) -> Schema:
    return Schema(json.loads((DATA / "schemas" / name).read_bytes()))


def read_schema(path: str | os.PathLike[str]) -> Schema:
    return compile_schema(read_single(os.fspath(path)), "syntax-error")


def compile_schema(parsed: Parsed, rule: InputRule) -> Schema:
    document, contents, _ = parsed
    if not isinstance(contents, dict | bool):
        raise InputError(rule, "a JSON Schema must be an object", document.locate())
    if kind_of(contents, insist=False) is not None:
        # JSON Schema ignores unknown keywords, so this would accept everything.
        raise InputError(rule, "this is a PULSE document, not a JSON Schema", document.locate())
    try:
        return Schema(contents)
    except (ValueError, jsonschema_rs.ReferencingError) as error:
        keys, cause = _why_not_a_schema(contents) or ([], str(error).splitlines()[0])
        message = f"this is not a usable JSON Schema: {cause}"
        raise InputError(rule, message, document.locate(keys)) from None


def _why_not_a_schema(contents: Any) -> tuple[list[str | int], str] | None:
    """jsonschema can pick out the most telling of a meta-schema's many complaints."""
    import jsonschema

    default = jsonschema.Draft202012Validator
    is_versioned = isinstance(contents, dict) and isinstance(contents.get("$schema"), str)
    draft = jsonschema.validators.validator_for(contents, default) if is_versioned else default
    error = jsonschema.exceptions.best_match(draft(draft.META_SCHEMA).iter_errors(contents))
    return (list(error.absolute_path), error.message) if error else None


@cache
def readable_shape() -> Schema:
    """What lowering relies on, whichever schema the user chose: our own, less its value checks."""
    shape = _types_only(bundled(MANIFEST_SCHEMA).contents)
    shape["else"].pop("required")
    shape["$defs"]["substrates"].pop("required")
    shape["required"] = [key for key in shape["required"] if key != "pulse_protocol_version"]
    return Schema(shape)


def _types_only(schema: dict[str, Any]) -> dict[str, Any]:
    shape = {key: value for key, value in schema.items() if key in _SHAPE_KEYWORDS}
    for key in ("items", "then", "else", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            shape[key] = _types_only(schema[key])
    for key in ("properties", "$defs"):
        if key in schema:
            shape[key] = {name: _types_only(each) for name, each in schema[key].items()}
    return shape
