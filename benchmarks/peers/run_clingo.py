"""run_clingo.py MANIFEST LOG: prints the counts that core.lp finds."""

import json
import sys
from collections import Counter
from pathlib import Path

import clingo

from facts import facts

if __name__ == "__main__":
    control = clingo.Control(["--warn=none"])
    # Text is clingo's quickest way in: its parser is C++, and its backend costs a call a term.
    atoms = (
        name + "(" + ",".join(f'"{t}"' if type(t) is str else str(t) for t in terms) + ")."
        for name, *terms in facts(*sys.argv[1:])
    )
    control.add("".join(atoms))
    control.load(str(Path(__file__).with_name("core.lp")))
    control.ground()
    with control.solve(yield_=True) as models:
        shown = next(iter(models)).symbols(shown=True)
        print(json.dumps(Counter(symbol.name.replace("_", "-") for symbol in shown)))
