"""Holds each distinct payload to its token's schema, and lowers what is refused."""

from collections.abc import Mapping

from ....datalog.store import Store
from ....errors import InputError
from ....json_text import encode
from ....reading.json_reader import read_json
from ....reading.source import Source
from ....validation.schema import Schema
from ..tokens.registry import Token

_PAYLOADS_PER_BATCH = 4096

_DISTINCT = """
CREATE TABLE distinct_payload AS
SELECT row_number() OVER () AS number, token, data
FROM (SELECT DISTINCT token, data FROM detail WHERE data IS NOT NULL AND list_contains($1, token))
"""
_BATCH = "SELECT number, token, data FROM distinct_payload WHERE number > $1 AND number <= $2"
_REFUSE = """
INSERT INTO refused_payload
SELECT unnest($1::JSON::BIGINT[]), unnest($2::JSON::VARCHAR[]), unnest($3::JSON::VARCHAR[])
"""
_LOWER = """
INSERT INTO payload_fault
SELECT mention, event, activity, token, problem, advice
FROM refused_payload JOIN distinct_payload USING (number) JOIN detail USING (token, data);
DROP TABLE distinct_payload
"""


def lower_payload_faults(store: Store, tokens: Mapping[str, Token]) -> None:
    names = [name for name, token in tokens.items() if token.payload_schema is not None]
    [(count,)] = store.run(_DISTINCT, (), [names])
    if not count:
        return
    schemas = {name: Schema(tokens[name].payload_schema) for name in names}
    store.run("CREATE TABLE refused_payload(number BIGINT, problem VARCHAR, advice VARCHAR)")
    for start in range(0, count, _PAYLOADS_PER_BATCH):
        batch = store.run(_BATCH, (), [start, start + _PAYLOADS_PER_BATCH])
        refused = [
            (number, *fault)
            for number, token, data in batch
            if (fault := _first_fault(schemas[token], data))
        ]
        if refused:
            columns = [encode(column).decode() for column in zip(*refused, strict=True)]
            store.run(_REFUSE, (), columns)
    store.run(_LOWER)


def _first_fault(schema: Schema, data: str) -> tuple[str, str] | None:
    try:
        _, value, repeated_key = read_json(Source("data", data.encode()))
    except InputError:
        return "it holds a number that JSON cannot", "write null in place of NaN or Infinity"
    if repeated_key:
        return "a key appears twice", "keep one of them"
    faults = schema.faults(value)
    return (faults[0].problem, faults[0].advice) if faults else None
