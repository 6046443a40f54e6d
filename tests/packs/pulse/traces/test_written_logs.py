"""Logs that real libraries wrote. scripts/write_logs.py makes them."""

import json
import os
import shlex
import subprocess
import sys

import duckdb
import pytest
from arro3.io import read_ipc

import pulse_rules

from ....builders import ROOT, SHARED, needs_shared
from .refunds import MANIFEST, STEPS, WRITTEN
from .support import NOON_MS, read

LOGS = sorted(path.name for path in WRITTEN.iterdir())
COLUMNS = "phase_id, status, ms, took, calls"
EXPECTED = [
    (
        s.phase_id,
        s.status,
        round(s.time.timestamp() * 1000) - NOON_MS,
        s.duration_ms,
        sorted(s.calls),
    )
    for s in STEPS
]
PUBLISHED = SHARED / "cases/logs"
CASES = json.loads((PUBLISHED / "expected.json").read_text()) if PUBLISHED.is_dir() else {}


@pytest.mark.sampled(one_in=8)
@pytest.mark.parametrize("name", LOGS)
def test_each_log_gives_the_same_events_and_the_one_fault(name):
    assert read(COLUMNS, WRITTEN / name) == EXPECTED
    report = pulse_rules.audit(WRITTEN / name, MANIFEST)
    assert report.counts == {"illegal-step": 1}
    assert report.findings[0].witness["run"] == ["receive", "pay"]
    assert (report.traces.total, report.traces.conforming) == (4, 3)


@pytest.mark.slow
@pytest.mark.parametrize("name", [each for each in LOGS if (WRITTEN / each).is_file()])
def test_each_is_found_in_a_folder_under_any_name_and_outlasts_its_file(name, folder):
    path = folder("logs/export", (WRITTEN / name).read_bytes())
    pulse_rules.load("logs", db="facts.duckdb")
    os.remove(path)
    assert pulse_rules.audit([], MANIFEST, db="facts.duckdb").counts == {"illegal-step": 1}


@pytest.mark.parametrize(
    ("name", "line", "text"),
    [("pandas.csv", 16, "r4,pay"), ("structlog.log", 30, '"pay"'), ("pm4py.xes", None, "<event>")],
)
def test_a_finding_is_at_its_line(name, line, text):
    [finding] = pulse_rules.audit(WRITTEN / name, MANIFEST).findings
    lines = (WRITTEN / name).read_text().splitlines()[finding.location.line - 1 :]
    assert finding.location.line == (line or finding.location.line)
    assert text in lines[0]
    assert "pay" in "".join(lines[:4])


@pytest.mark.slow
def test_tables_of_duckdb_and_arrow():
    relation = duckdb.connect().read_parquet(str(WRITTEN / "pyarrow/**/*"), hive_partitioning=True)
    assert read(COLUMNS, read_ipc(WRITTEN / "polars.arrow").read_all()) == EXPECTED
    assert read(COLUMNS, relation) == EXPECTED


FRAMES = """
import pandas as pd, polars as pl, pyarrow.parquet, pulse_rules
from tests.packs.pulse.traces.test_written_logs import *

typed, text = WRITTEN / "pandas.parquet", WRITTEN / "pandas.csv"
for frame in (
    *(pd.read_parquet(typed), pd.read_csv(text), pd.read_csv(text, index_col="trace_id")),
    *(pd.read_parquet(typed, dtype_backend="pyarrow"), pd.read_csv(text).convert_dtypes()),
    *(pl.read_parquet(WRITTEN / "polars.parquet"), pl.scan_csv(text, try_parse_dates=True)),
    pyarrow.parquet.read_table(typed),
    pd.read_csv(text, parse_dates=["time"], date_format="ISO8601").to_dict("records"),
):
    if isinstance(frame, list):
        frame = [each | {"calls": eval(each["calls"])} for each in frame]
    assert read(COLUMNS, frame) == EXPECTED, frame
    assert pulse_rules.audit(frame, MANIFEST).counts == {"illegal-step": 1}
    assert len(pulse_rules.discover(frame).manifests[0]["phases"]) == 5
"""


@pytest.mark.slow
def test_data_frames_of_pandas_and_polars(tmp_path):
    """They are installed apart, so that every other test shows that we do not need them."""
    libraries = ["pandas==3.1.2", "polars==2.2.0", "pyarrow==27.0.0"]
    install = ["pip", "install", "--quiet", "--no-config", "--python", sys.executable, "--target"]
    subprocess.run([sys.executable, "-m", "uv", *install, tmp_path, *libraries], check=True)
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", FRAMES], cwd=ROOT, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


@needs_shared
@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_published_case(name, cli, monkeypatch):
    case = CASES[name]
    monkeypatch.chdir(PUBLISHED / case.get("folder", name))
    status, out, err = cli(*shlex.split(case["args"]), "--format", "json")
    assert status == case["status"], err
    report = json.loads(out or "{}")
    assert report.get("counts") == case.get("counts", report.get("counts"))
    for key, verdict in (("fails", "fail"), ("passes", "pass")):
        assert key not in case or verdict in [s["tests"][case[key]] for s in report["subjects"]]
