"""Carets and columns line up, whatever the script."""

import json
import subprocess
import sys

import pytest

from pulse_rules.reporting.tables import table_lines
from pulse_rules.reporting.terminal import width

from ..builders import LINEAR, loop, phase

THAI = "ที่นี่"
FAMILY = "👨\u200d👩\u200d👧"
CELLS = [
    ("plain", 5),
    ("日本", 4),
    ("cafe\u0301", 4),
    (THAI, 2),
    ("कुछ", 2),
    ("नमस्ते", 4),
    ("❤", 1),
    ("❤\ufe0f", 2),
    ("👍🏽", 2),
    ("🇹🇭", 2),
]
# A joiner is invisible, so reports show it as an escape of six cells.
CELLS_AS_SHOWN = [*CELLS, (FAMILY, 18)]


@pytest.mark.parametrize(("text", "cells"), [*CELLS, (FAMILY, 2), ("", 0)])
def test_width_is_in_cells(text, cells):
    assert width(text) == cells


@pytest.mark.parametrize(("text", "cells"), CELLS_AS_SHOWN)
def test_carets_stand_under_what_they_mark(folder, cli, text, cells):
    manifest = json.dumps(loop(phase("a:retrieve > b", emits=LINEAR), "b >"), indent=2)
    marked = f'"{LINEAR}"'
    manifest = manifest.replace(marked, f"\n/*{text}*/{marked}\n")
    _, output, _ = cli("check", folder("m.jsonc", manifest))
    [carets] = [line.partition("| ")[2] for line in output.splitlines() if "^" in line]
    assert carets.startswith(" " * (cells + len("/**/")) + "^" * len(marked) + " ")


@pytest.mark.parametrize(("text", "cells"), CELLS_AS_SHOWN)
def test_a_table_column_is_as_wide_as_its_widest_cell(text, cells):
    heading, rule, *_ = table_lines(["a", "b"], [[text, "x"]])
    assert (heading, rule) == ("a".ljust(cells) + "  b", "-" * cells + "  -")


def test_a_narrow_cell_is_padded_by_cells():
    assert list(table_lines(["name", "n"], [[THAI, 1]]))[2] == f"{THAI}    1"


def test_the_arrows_of_a_derived_loop_line_up(folder, cli):
    manifest = folder("m.json", loop(f"a:retrieve > {THAI}", f"{THAI} > a"))
    _, output, _ = cli("derive", manifest, "--schema-path", folder("any-name.json", {}))
    first, second = (line.partition("→")[0] for line in output.splitlines()[-2:])
    assert second.startswith(THAI)
    assert len(first) == len(second.replace(THAI, "xx"))


def test_ascii_text_does_not_load_the_width_tables():
    program = (
        "import sys; from pulse_rules.reporting.terminal import width;"
        "print(width('abc'), 'wcwidth' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "3 False\n"
