"""Looks for input that crashes pulse-rules or makes it hang.

.venv/bin/uv pip install --group fuzzing
.venv/bin/python -m scripts.fuzz TARGET [--minutes 10]

A parser is fuzzed by atheris, which keeps its corpus and any crash under .fuzz/. A kind of document
is damaged in its structure, and each seed that fails is printed. Whatever either finds becomes
a test beside those of the code at fault.
"""

import argparse
import faulthandler
import os
import random
import sys
import tempfile
import time
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path

PARSERS = ("datalog", "predicate", "jsonc", "toml", "plugin")
DOCUMENTS = ("manifests", "choreographies", "traces", "packs")
HANG_SECONDS = 30
LONGEST_INPUT = 4096


def fuzz_parser(name: str, seconds: int) -> None:
    import atheris

    with atheris.instrument_imports(include=["pulse_rules", "lark", "tomllib"]):
        from tests.fuzzing import parsers

    read, seeds, words = parsers.PARSERS[name]
    (corpus := Path(".fuzz", name)).mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in words.split(" "))
    (dictionary := corpus.with_suffix(".dict")).write_text("".join(f'"{w}"\n' for w in escaped))
    settings = {"max_total_time": seconds, "timeout": HANG_SECONDS, "max_len": LONGEST_INPUT}
    flags = [f"-{flag}={value}" for flag, value in settings.items()]
    flags += [f"-dict={dictionary}", f"-artifact_prefix={corpus}-", "-print_final_stats=1"]
    atheris.Setup([sys.argv[0], str(corpus), *flags], read)
    atheris.Fuzz()


def fuzz_documents(name: str, seconds: int, seed: int) -> int:
    from pulse_rules.cli import main
    from tests.fuzzing.documents import DAMAGERS

    deadline, first, commands, faults = time.monotonic() + seconds, seed, 0, 0
    while time.monotonic() < deadline:
        with tempfile.TemporaryDirectory() as folder:
            for command in DAMAGERS[name](random.Random(seed), Path(folder)):
                faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
                with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere):  # noqa: SIM117
                    with redirect_stderr(StringIO()) as complaint:
                        status = main(command)
                commands += 1
                if status == 3:
                    faults += 1
                    print(f"seed {seed}: {command[0]}\n{complaint.getvalue()[-900:]}", flush=True)
        seed += 1
    print(f"{name}: seeds {first} to {seed - 1}, {commands:,} commands, {faults} faults")
    return bool(faults)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=PARSERS + DOCUMENTS)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--seed", type=int, default=0, help="the first, for a kind of document")
    options = parser.parse_args()
    seconds = round(60 * options.minutes)
    if options.target in PARSERS:
        fuzz_parser(options.target, seconds)
    sys.exit(fuzz_documents(options.target, seconds, options.seed))
