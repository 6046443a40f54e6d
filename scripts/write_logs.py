"""Has real libraries write the same four runs, as the fixtures of tests/packs/pulse/traces.

It needs the `fixtures` group: python -m scripts.write_logs
"""

import json
import logging
import shutil
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from pathlib import Path

import duckdb
import pandas as pd
import pm4py
import polars as pl
import pyarrow as pa
import pyarrow.dataset
import structlog
from cloudevents.core.formats.json import JSONFormat
from cloudevents.core.v1.event import CloudEvent
from google.protobuf.json_format import MessageToJson
from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import ConsoleSpanExporter, SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from pythonjsonlogger.json import JsonFormatter

from tests.packs.pulse.traces.refunds import LOOP_ID, STEPS, WRITTEN, Step

ROWS = [asdict(step) | {"loop_id": LOOP_ID} for step in STEPS]
WORDS = {"ok": "success", "error": "failed"}


def end_of(step: Step) -> datetime:
    return step.time + timedelta(milliseconds=step.duration_ms)


def with_structlog(folder: Path) -> None:
    with (folder / "structlog.log").open("w") as file:
        processors = [structlog.processors.add_log_level, structlog.processors.JSONRenderer()]
        log = structlog.wrap_logger(structlog.PrintLogger(file), processors)
        log.info("listening", port=8000)
        for step in STEPS:
            log.bind(run_id=step.trace_id, phase_id=step.phase_id).info(
                "phase over",
                timestamp=step.time.isoformat(),
                duration_ms=step.duration_ms,
                calls=step.calls,
                error=TimeoutError("no answer") if step.status == "error" else None,
            )
            print("INFO:     POST /refunds 200 OK", file=file)


def with_logging(folder: Path) -> None:
    handler = logging.FileHandler(folder / "logging.log", "w")
    handler.setFormatter(formatter := JsonFormatter("%(asctime)s %(levelname)s %(message)s"))
    formatter.converter = lambda seconds: datetime.fromtimestamp(seconds, UTC).timetuple()
    for step in STEPS:
        fields = {name: getattr(step, name) for name in ("phase_id", "duration_ms", "calls")}
        fields |= {"otelTraceID": step.trace_id, "status": WORDS[step.status].upper()}
        clock = {"created": step.time.timestamp(), "msecs": step.time.microsecond // 1000}
        handler.emit(logging.makeLogRecord({"msg": "done", "levelname": "INFO"} | fields | clock))
    handler.close()


def with_pandas(folder: Path) -> None:
    frame = pd.DataFrame(ROWS)
    # A column of whole numbers with a gap becomes one of floats.
    frame["seq"] = [None if step.trace_id == "r2" else n for n, step in enumerate(STEPS)]
    frame.to_csv(folder / "pandas.csv")
    frame.to_csv(folder / "pandas.tsv.bz2", sep="\t", index=False)
    frame.to_csv(folder / "pandas-excel.csv", sep=";", encoding="utf-8-sig", lineterminator="\r\n")
    frame.to_json(folder / "pandas.jsonl.xz", orient="records", lines=True, date_format="iso")
    frame.to_json(folder / "pandas.json", orient="records", indent=1, date_format="iso")
    frame["duration_ms"] = pd.to_timedelta(frame["duration_ms"], "ms")
    frame.to_parquet(folder / "pandas.parquet")
    frame.to_feather(folder / "pandas.feather")
    frame.to_csv(folder / "pandas-timedelta.csv", index=False)


def with_polars(folder: Path) -> None:
    frame = pl.DataFrame(ROWS).with_columns(pl.col("time").dt.replace_time_zone(None))
    frame.write_ndjson(folder / "polars.ndjson")
    frame.with_columns(pl.col("calls").list.join(",")).write_csv(folder / "polars.csv")
    typed = frame.with_columns(
        pl.duration(milliseconds="duration_ms").alias("duration_ms"),
        pl.col("phase_id").cast(pl.Categorical),
        pl.col("status").cast(pl.Enum(["ok", "error"])),
    )
    typed.write_parquet(folder / "polars.parquet")
    typed.write_ipc(folder / "polars.arrow", compression="zstd")
    typed.write_ipc_stream(folder / "polars.arrows")


def partitioned(folder: Path) -> None:
    table = pa.Table.from_pylist(ROWS)
    layout = {"partitioning": ["loop_id", "trace_id"], "partitioning_flavor": "hive"}
    pyarrow.dataset.write_dataset(table, folder / "pyarrow", format="parquet", **layout)
    connection = duckdb.connect().execute("SET TimeZone = 'Asia/Kolkata'")
    connection.from_arrow(table).write_csv(str(folder / "duckdb"), partition_by=["trace_id"])


def with_pm4py(folder: Path) -> None:
    frame = pd.DataFrame(
        {
            "case:concept:name": step.trace_id,
            "concept:name": step.phase_id,
            "time:timestamp": step.time,
            "lifecycle:transition": "complete",
            "status": step.status,
            "duration_ms": step.duration_ms,
            "calls": ",".join(step.calls),
        }
        for step in STEPS
    )
    pm4py.write_xes(frame, str(folder / "pm4py.xes"))
    frame.to_csv(folder / "pm4py.csv", index=False)


def with_opentelemetry(folder: Path) -> None:
    provider = TracerProvider(resource=Resource({"pulse.loop_id": LOOP_ID}))
    provider.add_span_processor(SimpleSpanProcessor(memory := InMemorySpanExporter()))
    tracer = provider.get_tracer("refunds")
    requests = {step.trace_id: tracer.start_span("POST /refunds") for step in STEPS}
    for step in STEPS:
        span = tracer.start_span(
            "step",
            trace.set_span_in_context(requests[step.trace_id]),
            attributes={"pulse.phase_id": step.phase_id, "pulse.calls": step.calls},
            start_time=pd.Timestamp(step.time).as_unit("ns").value,
        )
        if step.status == "error":
            span.set_status(trace.StatusCode.ERROR)
        span.end(pd.Timestamp(end_of(step)).as_unit("ns").value)
    for request in requests.values():
        request.end()
    spans = memory.get_finished_spans()
    with (folder / "otel-console.txt").open("w") as file:
        ConsoleSpanExporter(out=file).export(spans)
    export = encode_spans(spans)
    (folder / "otel.pb").write_bytes(export.SerializeToString())
    (folder / "otel.json").write_text(MessageToJson(export, indent=None))
    snake_case = MessageToJson(export, indent=None, preserving_proto_field_name=True)
    (folder / "otel-snake.json").write_text(snake_case)


def with_cloudevents(folder: Path) -> None:
    for name, as_bytes in (("cloudevents.jsonl", False), ("cloudevents-base64.jsonl", True)):
        with (folder / name).open("wb") as file:
            for number, step in enumerate(STEPS):
                data = {key: getattr(step, key) for key in ("phase_id", "status", "duration_ms")}
                data["calls"] = step.calls
                attributes = {
                    "id": str(number),
                    "source": "/refunds",
                    "specversion": "1.0",
                    "type": "com.example.step.finished",
                    "time": step.time,
                    "traceparent": f"00-{step.trace_id[1:]:a>32}-{number + 1:016x}-01",
                }
                event = CloudEvent(attributes, json.dumps(data).encode() if as_bytes else data)
                file.write(JSONFormat().write(event) + b"\n")


if __name__ == "__main__":
    shutil.rmtree(WRITTEN, ignore_errors=True)
    WRITTEN.mkdir()
    for write in (
        *(with_structlog, with_logging, with_pandas, with_polars, partitioned, with_pm4py),
        *(with_opentelemetry, with_cloudevents),
    ):
        write(WRITTEN)
