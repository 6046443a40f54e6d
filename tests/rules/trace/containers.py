"""Writes the same phase events in every container."""

import gzip
import json
import sqlite3
import sys
from contextlib import closing
from datetime import UTC, datetime, timedelta, timezone
from hashlib import sha256

import duckdb

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

PULSE_TABLES = """
CREATE TABLE manifests (loop_id TEXT, version TEXT, manifest_json TEXT);
CREATE TABLE invocations (
    trace_id TEXT, loop_id TEXT, phase_id TEXT, kind TEXT, started_at INTEGER, ended_at INTEGER,
    status TEXT, input_hash TEXT, output_hash TEXT, error_message TEXT
);
CREATE TABLE signals (
    id INTEGER PRIMARY KEY, ce_id TEXT, ce_source TEXT, ce_type TEXT, ce_time TEXT, token_kind TEXT,
    trace_id TEXT, correlation_id TEXT, data_json TEXT, received_at INTEGER, delivered_to TEXT,
    delivered_at INTEGER
);
"""


def lines(events, **options):
    return "".join(json.dumps(event, **options) + "\n" for event in events).encode()


def retimed(events, spell):
    return [event | {"time": spell(event["time"])} for event in events]


def in_zone(hours):
    zone = timezone(timedelta(hours=hours))
    return lambda seconds: datetime.fromtimestamp(seconds, zone).isoformat()


def any_value(value):
    match value:
        case bool():
            return {"boolValue": value}
        case int():
            return {"intValue": str(value)}
        case float():
            return {"doubleValue": value}
        case list():
            return {"arrayValue": {"values": list(map(any_value, value))} if value else {}}
        case dict():
            return {"kvlistValue": {"values": attributes(value, prefix="")}}
    return {"stringValue": value}


def attributes(fields, prefix="pulse."):
    return [{"key": prefix + key, "value": any_value(value)} for key, value in fields.items()]


def span(event, spell_list=lambda members: members):
    fields = {k: spell_list(v) if isinstance(v, list) else v for k, v in event.items()}
    start = str(round(fields.pop("time") * 1000) * 10**6)
    failed = fields.get("status") == "error" and fields.pop("status")
    return {
        "traceId": fields.pop("trace_id"),
        "spanId": sha256(json.dumps(event).encode()).hexdigest()[:16],
        "startTimeUnixNano": start,
        "status": {"code": 2} if failed else {},
        "attributes": attributes(fields),
    }


def otlp(spans, **resource):
    scopes = [{"spans": spans[::2]}, {"spans": spans[1::2]}]
    return {
        "resourceSpans": [{"resource": {"attributes": attributes(resource)}, "scopeSpans": scopes}]
    }


def parquet(events, path, time_column="time"):
    """With the column types that DuckDB infers, as a user's own conversion would have."""
    path.with_suffix(".tmp").write_bytes(lines(events))
    query = f"SELECT * REPLACE ({time_column} AS time) FROM read_json($source, sample_size = -1)"
    with duckdb.connect() as connection:
        connection.sql(query, params={"source": str(path.with_suffix(".tmp"))}).write_parquet(
            str(path)
        )
    path.with_suffix(".tmp").unlink()
    return path.read_bytes()


def pulse_database(path, manifests=(), signals=(), events=()):
    """Returns the open connection, so that the rows are still in the WAL."""
    database = sqlite3.connect(path, isolation_level=None)
    database.execute("PRAGMA journal_mode = WAL")
    database.executescript(PULSE_TABLES)
    for manifest in manifests:
        row = (manifest["loop_id"], manifest["version"], json.dumps(manifest))
        database.execute("INSERT INTO manifests VALUES (?, ?, ?)", row)
    for signal in signals:
        names = ", ".join(signal)
        marks = ", ".join("?" * len(signal))
        database.execute(f"INSERT INTO signals ({names}) VALUES ({marks})", [*signal.values()])
    for event in events:
        started = round(event["time"] * 1000)
        row = (event["trace_id"], event["loop_id"], event["phase_id"], started, started)
        rest = (event.get("status", "ok"), event.get("signature"), event.get("output_hash"))
        database.execute(
            "INSERT INTO invocations VALUES (?, ?, ?, '', ?, ?, ?, ?, ?, NULL)", row + rest
        )
    return database


def invocations(events, path):
    with closing(pulse_database(path, events=events)):
        pass
    return path.read_bytes()


def _halves(events):
    return events[: len(events) // 2], events[len(events) // 2 :]


def _in_strings(members):
    return [each if isinstance(each, str) else json.dumps(each) for each in members]


# Each takes events with epoch times and a scratch path, and gives a file's bytes.
WRITERS = {
    "json lines": lambda events, _: lines(events),
    "no final newline, tight": lambda events, _: lines(events, separators=",:").rstrip(),
    "keys sorted": lambda events, _: lines(events, sort_keys=True),
    "windows": lambda events, _: b"\xef\xbb\xbf" + lines(events).replace(b"\n", b"\r\n \r\n"),
    "old mac": lambda events, _: lines(events).replace(b"\n", b"\r"),
    "joined with cat": lambda events, _: b"".join(
        b"\xef\xbb\xbf" + lines(h) for h in _halves(events)
    ),
    "utf-16": lambda events, _: lines(events).decode().encode("utf-16"),
    "nulls and extras": lambda events, _: lines(
        {"seq": None, "version": "", "host": {}} | e for e in events
    ),
    "gzip in two members": lambda events, _: b"".join(
        gzip.compress(lines(h)) for h in _halves(events)
    ),
    "zstd in two frames": lambda events, _: b"".join(
        zstd.compress(lines(h)) for h in _halves(events)
    ),
    "array": lambda events, _: json.dumps(events).encode(),
    "indented array": lambda events, _: json.dumps(events, indent=2).encode(),
    "gzipped array": lambda events, _: gzip.compress(json.dumps(events, indent="\t").encode()),
    "indented objects": lambda events, _: lines(events, indent=2),
    "arrays on lines": lambda events, _: lines([events[0], *_halves(events[1:])]),
    "utc": lambda events, _: lines(retimed(events, lambda s: in_zone(0)(s).replace("+00:00", "Z"))),
    "an offset": lambda events, _: lines(retimed(events, in_zone(5.75))),
    "milliseconds": lambda events, _: lines(retimed(events, lambda s: round(s * 1000))),
    "microseconds": lambda events, _: lines(retimed(events, lambda s: round(s * 1000) * 1000)),
    "nanoseconds": lambda events, _: lines(retimed(events, lambda s: round(s * 1000) * 10**6)),
    "parquet": parquet,
    "parquet with zoned times": lambda events, path: parquet(events, path, "to_timestamp(time)"),
    "parquet with plain times": lambda events, path: parquet(
        events, path, "make_timestamp((time * 1e6)::BIGINT)"
    ),
    "gzipped parquet": lambda events, path: gzip.compress(parquet(events, path)),
    "otlp": lambda events, _: json.dumps(otlp(list(map(span, events))), indent=1).encode(),
    "otlp lines": lambda events, _: lines(
        otlp([span(e, _in_strings) for e in h]) for h in _halves(events)
    ),
    "otlp with lists as text": lambda events, _: lines(
        [otlp([span(e, json.dumps) for e in events])]
    ),
}


def as_datetimes(events):
    return retimed(events, lambda seconds: datetime.fromtimestamp(seconds, UTC))
