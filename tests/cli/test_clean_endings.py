"""A full disk, no temporary folder, Ctrl-C and a closed pipe: a clear end, and no partial file."""

import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import duckdb
import pytest

from pulse_rules.errors import UsageError
from pulse_rules.packs.pulse.lowering.forking import forked

from ..builders import ROOT, hear_ctrl_c, loop

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and fork"),
]
may_fork = pytest.mark.filterwarnings("ignore:.*fork")

MANIFESTS, BROKEN = str(ROOT / "manifests"), str(ROOT / "examples/triage.pulse.json")
SOUND, LOG = f"{MANIFESTS}/prism.benchmark.json", str(ROOT / "examples/faulty.jsonl")
AUDIT = ["audit", "--manifests", MANIFESTS]

WRITERS = {
    "report": ["check", "--format", "json", "--output", "out", BROKEN],
    "baseline": ["check", "--write-baseline", "out", BROKEN],
    "violations": [*AUDIT, "--emit-violations", "out", LOG],
    "audit report": [*AUDIT, "--format", "html", "--output", "out", LOG],
    "database": ["load", "--db", "out", MANIFESTS, LOG],
}
PRINTERS = {
    "check": (["check", BROKEN], 1),
    "audit": ([*AUDIT, LOG], 1),
    "derive": (["derive", SOUND], 0),
    "compat": (["compat", SOUND, SOUND], 0),
    "project": (["project", *map(str, Path(MANIFESTS).glob("*.choreography.json"))], 0),
    "sql": (["sql", "FROM phase", MANIFESTS], 0),
    "query": (["query", "phase(L, V, P, K)", MANIFESTS], 0),
    "load": (["load", "--db", "out", SOUND], 0),
    "rules": (["rules"], 0),
    "relations": (["relations"], 0),
    "packs": (["packs"], 0),
    "completion": (["completion", "bash"], 0),
}


@pytest.fixture
def start(tmp_path, folder):
    """Starts the command with the working folder as its temporary one, so that all shows there."""

    def begin(arguments, **options):
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        environment = os.environ | {"TMPDIR": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"}
        # Coverage would write its own file at the end, and so fail on the full disk.
        environment = {key: value for key, value in environment.items() if "COVERAGE" not in key}
        command = [sys.executable, "-m", "pulse_rules", *arguments]
        return subprocess.Popen(command, env=environment, **streams | options)

    return begin


def ending(process, given=b""):
    _, complaint = process.communicate(given, timeout=120)
    return process.returncode, complaint.decode()


def files():
    return {path.name: path.is_file() and path.read_bytes() for path in Path().iterdir()}


def loops_stored(cli):
    return len(cli("sql", "--db", "out", "SELECT 1 FROM loop", "--format", "csv")[1].split()) - 1


def room_for(size):
    return partial(resource.setrlimit, resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize("writer", WRITERS)
def test_a_full_disk_leaves_no_file(writer, start):
    status, complaint = ending(start(WRITERS[writer], preexec_fn=room_for(100)))
    assert (status, files()) == (2, {})
    assert "File too large" in complaint
    assert "Traceback" not in complaint


@pytest.mark.parametrize("writer", ["report", "baseline", "violations"])
def test_a_full_disk_names_the_file_and_keeps_what_it_held(writer, start, folder):
    folder("out", {"baseline_version": 1, "findings": []})
    before = files()
    status, complaint = ending(start(WRITERS[writer], preexec_fn=room_for(100)))
    assert (status, complaint, files()) == (2, "error: out: File too large\n", before)


@pytest.mark.parametrize("room", [1000, 40_000])
def test_a_full_disk_leaves_a_database_as_it_was(room, start, cli):
    cli("load", "--db", "out", SOUND)
    status, complaint = ending(start(WRITERS["database"], preexec_fn=room_for(room)))
    assert (status, "File too large" in complaint) == (2, True), complaint
    assert loops_stored(cli) == 1


@pytest.mark.parametrize(
    "arguments", [[*AUDIT, "-"], ["sql", "FROM event", "-"], PRINTERS["sql"][0]]
)
def test_a_full_temporary_folder_is_named_as_the_cause(arguments, start):
    process = start(arguments, preexec_fn=room_for(100), stderr=subprocess.STDOUT)
    output = process.communicate(Path(LOG).read_bytes())[0].decode()
    assert (process.returncode, "File too large" in output, files()) == (2, True, {}), output


@pytest.mark.parametrize("printer", PRINTERS)
def test_output_to_a_full_disk_is_an_error(printer, start):
    with open("/dev/full", "wb") as full:
        outcome = ending(start(PRINTERS[printer][0], stdout=full))
    assert outcome == (2, "error: standard output: No space left on device\n")


@pytest.mark.parametrize("printer", PRINTERS)
def test_a_closed_pipe_changes_no_verdict(printer, start):
    arguments, status = PRINTERS[printer]
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as pipe:
        assert ending(start(arguments, stdout=pipe)) == (status, "")


@pytest.mark.parametrize("printer", PRINTERS)
def test_without_a_temporary_folder_a_command_works_or_says_so(printer, cli, folder, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", os.path.abspath("missing"))
    arguments, usual = PRINTERS[printer]
    status, _, complaint = cli(*arguments)
    if printer in ("sql", "load"):
        assert (status, files()) == (2, {})
        assert "temporary folder" in complaint
    else:
        assert (status, complaint) == (usual, "")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["Ctrl-C", "SIGTERM"])
@pytest.mark.parametrize("writer", ["report", "violations", "audit report", "database"])
def test_an_interrupt_leaves_no_file(writer, number, start):
    with start([*WRITERS[writer], "-"], preexec_fn=hear_ctrl_c) as process:
        # A pipe holds less than this, so the command is reading by the time that it is written.
        process.stdin.write(Path(LOG).read_bytes() * 100)
        assert files()
        process.send_signal(number)
        assert (process.wait(60), process.stderr.read().strip(), files()) == (130, b"", {})


def test_an_interrupt_while_a_database_is_written_leaves_all_of_it_or_none(start, cli):
    with start(WRITERS["database"], preexec_fn=hear_ctrl_c) as process:
        while not os.path.exists("out") and process.poll() is None:
            time.sleep(0.01)
        time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        assert ending(process)[1].strip() == ""
    assert (process.returncode, files()) == (130, {}) or loops_stored(cli) == 5


@pytest.mark.parametrize("error", [MemoryError(), duckdb.OutOfMemoryException("no block\nmore")])
def test_running_out_of_memory_is_not_our_fault(error, cli, folder, monkeypatch):
    def exhausted(*arguments, **options):
        raise error

    monkeypatch.setattr(duckdb, "connect", exhausted)
    status, _, complaint = cli("check", folder("a.json", loop()))
    assert (status, complaint.count("\n"), "no room" in complaint) == (2, 1, True)


@may_fork
def test_a_worker_that_is_killed_is_reported():
    dying = partial(signal.raise_signal, signal.SIGKILL)
    with forked(dying) as result, pytest.raises(UsageError, match="try --jobs 1"):
        result()


@may_fork
def test_a_workers_error_is_raised_in_its_parent():
    with forked(partial(int, "x")) as result, pytest.raises(ValueError, match="invalid literal"):
        result()


@may_fork
def test_a_worker_that_still_runs_is_stopped():
    reading, writing = os.pipe()
    with forked(signal.pause):
        os.close(writing)
    with open(reading) as pipe:
        assert pipe.read() == ""
