import os
import random
import subprocess
import sys
from functools import cache

import pytest

import pulse_rules
from pulse_rules.reporting.json_report import dumps

from .case import START
from .containers import WRITERS, as_datetimes, invocations, lines
from .generator import FAULTS, MANIFESTS, errors_of, generate
from .test_cases import RULE_NAMES

pytestmark = pytest.mark.slow

OPTIONS = {"as_of": START + 10**6, "max_findings": 0}
WARNINGS = {
    *("events-without-manifest", "latency-exceeded", "token-redelivered"),
    *("token-abandoned", "trace-order-unclear", "unregistered-trace-token"),
    *("field-not-found", "trace-id-not-read"),
}


def audit(traces, **options):
    return pulse_rules.audit(traces, MANIFESTS, **OPTIONS, **options)


def essence(report):
    """All of a report that does not depend on where its events were written."""
    findings = sorted((f.rule, f.fingerprint, f.message, str(f.witness)) for f in report.findings)
    loops = [(each.tests, each.traces, each.unexercised_edges) for each in report.subjects]
    return findings, loops, report.events, report.traces


def test_the_generator_plants_every_kind_of_error_in_a_run():
    planted = {rule for rules, _ in FAULTS.values() for rule in rules}
    assert set(RULE_NAMES) - planted == WARNINGS | {"version-without-manifest"}


@pytest.mark.parametrize("seed", range(6))
def test_planted_faults_are_found_and_nothing_else(seed, tmp_path):
    events, expected = generate(seed, [*FAULTS] * 4, sound=150)
    forms = random.Random(seed).sample(sorted(WRITERS), 3)
    for index, form in enumerate(forms):
        path = tmp_path / f"part-{index}.log"
        path.write_bytes(WRITERS[form](events[index::3], path))
    report = audit(sorted(tmp_path.iterdir()))
    assert errors_of(report) == expected
    assert report.events.repeated == len(events) // 11
    assert set(report.counts) & WARNINGS == {"token-redelivered"}


def test_a_sound_log_passes():
    report = audit(generate(0, [], sound=200)[0])
    assert report.ok
    assert report.traces.conforming_share == 1
    assert {report.subjects[0].tests[test] for test in ("T21", "T23", "T04", "T05", "T09")} == {
        "pass"
    }


@pytest.mark.parametrize("seed", range(3))
def test_pydatalog_agrees(seed):
    events, expected = generate(seed, sorted(FAULTS)[seed::3], sound=2)
    report = audit(events, engine="pydatalog", explain=True)
    assert errors_of(report) == expected
    assert report == audit(events, explain=True)


@cache
def sample():
    events, _ = generate(7, FAULTS, sound=5)
    return events, essence(audit(events))


@pytest.mark.parametrize("form", WRITERS)
def test_every_container_gives_the_same_findings(form, tmp_path):
    events, expected = sample()
    path = tmp_path / "trace"
    path.write_bytes(WRITERS[form](events, path))
    assert essence(audit(path)) == expected


def test_so_do_a_generator_of_datetimes_and_another_order():
    events, expected = sample()
    assert essence(audit(iter(as_datetimes(events[::-1])))) == expected


def test_so_does_a_database_for_the_fields_that_it_has(tmp_path):
    carried = ("trace_id", "loop_id", "phase_id", "time", "status", "signature", "output_hash")
    events = [{key: each[key] for key in carried if key in each} for each in sample()[0]]
    invocations(events, tmp_path / "pulse.db")
    report = audit(tmp_path / "pulse.db")
    assert essence(report) == essence(audit(events))
    assert {"illegal-step", "idempotent-output-differs"} < set(report.counts)


@pytest.mark.parametrize(
    ("zone", "form"),
    [
        ("Pacific/Kiritimati", "parquet with plain times"),
        ("America/St_Johns", "gzip in two members"),
    ],
)
def test_so_does_standard_input_in_any_time_zone(zone, form, tmp_path):
    (tmp_path / "loops.yaml").write_bytes(b"---\n".join(lines([each]) for each in MANIFESTS))
    (path := tmp_path / "trace").write_bytes(WRITERS[form](sample()[0], path))
    arguments = ["--manifests", tmp_path / "loops.yaml", "--as-of", str(OPTIONS["as_of"])]
    result = subprocess.run(
        [sys.executable, "-m", "pulse_rules", "audit", "-", "--format", "json", *arguments],
        input=path.read_bytes(),
        env=os.environ | {"TZ": zone},
        capture_output=True,
    )
    report = pulse_rules.report_as_json(pulse_rules.audit(path, tmp_path / "loops.yaml", **OPTIONS))
    assert result.stdout == dumps(report).replace(bytes(path), b"<stdin>")
    assert len(report["findings"]) == len(sample()[1][0])
