"""Spans out of JSON: OTLP in camelCase or snake_case, and the SDK's console exporter."""

import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from ....reading.source import Key

_BASE64_ID = re.compile(r"[A-Za-z0-9+/]{21}[AQgw]==|[A-Za-z0-9+/]{11}=")
_SPELLINGS = {
    "resourceSpans": ("scopeSpans", "instrumentationLibrarySpans"),
    "resource_spans": ("scope_spans", "instrumentation_library_spans"),
}


class BadSpanError(Exception):
    """Its arguments are the key that is at fault and, where it helps, what that holds."""


class Span(NamedTuple):
    trace_id: Any
    span_id: Any
    parent_id: Any
    name: Any
    start: Any
    end: Any
    """Each is a time as an event may give it, or None."""
    code: Any
    """Of its status."""
    attributes: dict[str, Any]
    resource: dict[str, Any]


def places_of_spans(export: Any) -> Iterator[tuple[tuple[Key, ...], Any, Any]]:
    """The keys that lead to each span of an OTLP export, with its resource and the span."""
    for resources, scope_keys in _SPELLINGS.items():
        for r, each in enumerate(_list(export, resources)):
            for scopes in scope_keys:
                for s, scope in enumerate(_list(each, scopes)):
                    for index, span in enumerate(_list(scope, "spans")):
                        yield (resources, r, scopes, s, "spans", index), each.get("resource"), span


def is_export(record: dict[str, Any]) -> bool:
    """Raises BadSpanError if it is one with no list of resources."""
    for key in _SPELLINGS.keys() & record.keys():
        if not isinstance(record[key], list):
            raise BadSpanError("resourceSpans", record[key])
        return True
    return False


def otlp_span(span: Any, resource: Any) -> Span:
    if not isinstance(span, dict):
        raise BadSpanError("#span")

    def member(camel: str, snake: str) -> Any:
        return span.get(camel, span.get(snake))

    status = span.get("status")
    return Span(
        _hex(member("traceId", "trace_id")),
        _hex(member("spanId", "span_id")),
        _hex(member("parentSpanId", "parent_span_id")),
        span.get("name"),
        member("startTimeUnixNano", "start_time_unix_nano"),
        member("endTimeUnixNano", "end_time_unix_nano"),
        status.get("code") if isinstance(status, dict) else status,
        _entries(_list(span, "attributes")),
        _entries(_list(resource, "attributes")),
    )


def console_span(span: dict[str, Any]) -> Span:
    context, status, resource = (_object(span, key) for key in ("context", "status", "resource"))
    return Span(
        _hex(context.get("trace_id")),
        _hex(context.get("span_id")),
        _hex(span.get("parent_id")),
        span.get("name"),
        span.get("start_time"),
        span.get("end_time"),
        status.get("status_code"),
        _object(span, "attributes"),
        _object(resource, "attributes"),
    )


def _hex(value: Any) -> Any:
    """OTLP asks for hex, but protobuf's own JSON writer gives base64, and the console adds `0x`."""
    if not isinstance(value, str):
        return value
    if _BASE64_ID.fullmatch(value):
        return b64decode(value).hex()
    return value[2:] if value.startswith("0x") else value


def _entries(pairs: list[Any]) -> dict[str, Any]:
    keyed = (each for each in pairs if isinstance(each, dict) and isinstance(each.get("key"), str))
    return {each["key"]: _unwrapped(each.get("value")) for each in keyed}


def _unwrapped(value: Any) -> Any:
    """OTLP wraps a value in an object that names its type. A reader must ignore any other key."""
    if not isinstance(value, dict):
        return value
    for key, inner in value.items():
        match key.replace("_v", "V"):
            case "stringValue" | "boolValue" | "bytesValue":
                return inner
            case "intValue" | "doubleValue":
                with suppress(ValueError):
                    number = int if key.startswith("int") else float
                    return number(inner) if isinstance(inner, str) else inner
                return inner
            case "arrayValue":
                return list(map(_unwrapped, _list(inner, "values")))
            case "kvlistValue":
                return _entries(_list(inner, "values"))
    return None


def _list(value: Any, key: str) -> list[Any]:
    member = value.get(key) if isinstance(value, dict) else None
    return member if isinstance(member, list) else []


def _object(value: dict[str, Any], key: str) -> dict[str, Any]:
    member = value.get(key)
    return member if isinstance(member, dict) else {}
