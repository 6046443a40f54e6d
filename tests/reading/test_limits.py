"""How fast these are refused is measured by the `limits` benchmark."""

import itertools
import subprocess
import sys

import pytest

from benchmarks.oversized import EDGES, EXTREMES, cap_memory

from ..builders import ROOT

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap"),
]

COMMAND = [sys.executable, "-m", "pulse_rules"]
ENDLESS_ZSTD = next(each for each in EXTREMES if each.file == "log.zst")


def run(arguments, **options):
    finished = subprocess.run(
        [*COMMAND, *arguments], capture_output=True, preexec_fn=cap_memory, timeout=120, **options
    )
    return finished.returncode, (finished.stdout + finished.stderr).decode()


def each_of(limits):
    return pytest.mark.parametrize("limit", limits, ids=lambda limit: limit.name)


@each_of([each for each in EDGES if each.fits_the_cap])
def test_input_at_a_limit_works(limit, tmp_path):
    status, output = run(limit.command(tmp_path, limit.most))
    assert status == 0, output


@each_of(EDGES)
def test_one_more_is_refused_by_name(limit, tmp_path):
    status, output = run(limit.command(tmp_path, limit.most + 1))
    assert (status, f"over the limit of {limit.wording}" in output) == (2, True), output


@each_of(EXTREMES)
def test_far_more_is_refused_by_name(limit, tmp_path):
    status, output = run(limit.command(tmp_path, limit.most))
    assert (status, f"over the limit of {limit.wording}" in output) == (2, True), output


@pytest.mark.parametrize("command", [["load", "--db", "facts"], ["sql", "FROM event"]], ids=str)
@pytest.mark.parametrize("is_piped", [False, True])
def test_no_command_unpacks_an_endless_line(command, is_piped, tmp_path):
    ENDLESS_ZSTD.command(tmp_path, ENDLESS_ZSTD.most)
    data = (tmp_path / "log.zst").read_bytes() * is_piped
    status, output = run([*command, "-" if is_piped else "log.zst"], input=data, cwd=tmp_path)
    assert (status, ENDLESS_ZSTD.wording in output) == (2, True), output


@pytest.mark.parametrize(
    ("command", "start", "wording"),
    [
        (["audit"], b'{"phase_id": "a"}\n', "16 MiB a trace line"),
        (["sql", "FROM event"], b'{"phase_id": "a"}\n', "16 MiB a trace line"),
        (["sql", "FROM phase"], b'{"phases": "', "16 MiB a document"),
        (["check"], b'{"phases": "', "16 MiB a document"),
    ],
)
def test_a_pipe_whose_line_never_ends_is_given_up(command, start, wording):
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    process = subprocess.Popen(
        [*COMMAND, *command, "-"], stderr=subprocess.STDOUT, bufsize=0, **pipes
    )
    with process:
        with pytest.raises(BrokenPipeError):
            process.stdin.writelines([start, *itertools.repeat(b"x" * 2**20, 1000)])
        assert (wording in process.stdout.read().decode(), process.wait()) == (True, 2)


def test_a_document_at_the_limit_does_not_crash_when_memory_is_short(tmp_path):
    limit = next(each for each in EDGES if each.name == "a document of 8 million values")
    arguments = limit.command(tmp_path, limit.most)
    capped = ["sh", "-c", 'ulimit -v 1500000 && exec "$@"', "sh", *COMMAND, *arguments]
    assert subprocess.run(capped, capture_output=True).returncode == 0


@pytest.mark.parametrize(
    "step", ["grow(concat(S, S)) :- grow(S).", "grow(concat(S, T)) :- grow(S), grow(T)."]
)
def test_a_rule_that_keeps_growing_text_is_stopped_by_name(step, tmp_path):
    finding = '@error(message: "{S}") long(Loop, Version, S) :- current(Loop, Version), grow(S).'
    (rules := tmp_path / "own.dl").write_text(f'grow("a"). grow("b").\n{step}\n{finding}')
    status, output = run(["check", str(ROOT / "manifests"), "--rules", str(rules)])
    assert (status, "`grow` was still growing after 50,000,000 characters" in output) == (2, True)
    assert "own.dl:2:1" in output
