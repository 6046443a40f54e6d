"""A file of format version 1 opens whole. Never change this layout or these rows."""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from ..builders import loop
from .support import OUTCOME, contents, sql

LAYOUT = """
CREATE TABLE manifests (
    loop_id, version, pulse_protocol_version, owner, workspace_scope, manifest_json,
    parent_loop_id, registered_at, conformance_status, conformance_report,
    PRIMARY KEY (loop_id, version)
);
CREATE TABLE connections (
    id INTEGER PRIMARY KEY, from_loop_id, from_phase_id, to_loop_id, to_phase_id,
    token_kind, transport, cadence, delivery
);
CREATE TABLE invocations (
    trace_id, loop_id, phase_id, kind, started_at, ended_at, status,
    input_hash, output_hash, error_message
);
CREATE TABLE signals (
    id INTEGER PRIMARY KEY, ce_id UNIQUE, ce_source, ce_type, ce_time, token_kind,
    trace_id, correlation_id, data_json, received_at, delivered_to, delivered_at
);
CREATE TABLE pulse_rules_format (version INTEGER PRIMARY KEY);
INSERT INTO pulse_rules_format VALUES (1);
"""
MANIFEST = "('acme.main', ?, '0.2', NULL, 'required', ?, NULL, 1, 'pending', ?)"
SIGNAL = """(
    1, 's1', 'pulse://loops/acme.main', 'org.opensentience.pulse.outcome_signal.v1',
    '2026-04-10T12:00:00.000Z', 'OutcomeSignal', 't1', NULL, ?, 1775822400, 'acme.other', NULL
)"""
OURS = {"report_version": 1, "version": "1.0.0", "overall": "pending", "results": []}
THEIRS = {"version": "1.0.0", "overall": "pending", "results": []}


def columns(db):
    return {t: [row[1] for row in sql(db, f"PRAGMA table_info({t})")] for t in contents(db)}


def test_version_1_opens_whole_and_is_what_a_new_file_has(launch, tmp_path):
    with closing(sqlite3.connect(db := tmp_path / "old.db")) as database:
        database.executescript(LAYOUT)
    for version, report in (("1.0.0", OURS), ("2.0.0", THEIRS)):
        texts = (json.dumps(loop(version=version)), json.dumps(report))
        sql(db, f"INSERT INTO manifests VALUES {MANIFEST}", version, *texts)
    sql(db, f"INSERT INTO signals VALUES {SIGNAL}", json.dumps(OUTCOME))
    rows, server = contents(db), launch(db=db).start()

    assert server.read("pulse://conformance/acme.main@1.0.0") == OURS
    # os-pulse's report has twelve tests at most, and here is another version's.
    fresh = server.read("pulse://conformance/acme.main")
    assert (fresh["version"], len(fresh["results"])) == ("2.0.0", 23)
    assert contents(db) == rows
    assert [each["data"] for each in server.receive("acme.other")] == [OUTCOME]
    assert columns(launch().start().db) == columns(db)


@pytest.mark.slow
def test_the_file_that_a_release_wrote_opens_whole(launch, tmp_path):
    """Commit ca965c7 wrote it. Never make it again."""
    released = Path(__file__).with_name("format-1.sqlite.gz")
    (db := tmp_path / "old.db").write_bytes(gzip.decompress(released.read_bytes()))
    rows, server = contents(db), launch(db=db).start()
    assert [len(rows[table]) for table in ("manifests", "connections", "signals")] == [4, 1, 4]
    for loop_id, version, _, _, _, manifest, _, _, _, report in rows["manifests"]:
        stored = server.call("get_manifest", loop_id=loop_id, version=version)
        assert stored == {"manifest": json.loads(manifest), "conformance": json.loads(report)}
    assert server.call("query_facts", sql="FROM loop")["count"] == 4
    assert server.call("query_facts", sql="FROM mailbox WHERE is_delivered")["count"] == 1
    taker = loop("a:retrieve > a", "z >", name="acme.other", closure="a a")
    report = server.call("validate_manifest", manifest=taker)["conformance"]
    assert "unreachable-phase" not in report["counts"], "a stored loop sends to `z`"
    assert contents(db) == rows
    assert [each["ce_id"] for each in server.receive("acme.other")] == ["s1", "s2", "s3"]
