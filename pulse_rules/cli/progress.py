"""A progress bar on standard error, for work that turns out to be long."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

_QUIET_SECONDS = 1.0


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None] | None]:
    """None unless standard error is a terminal. Each stage replaces the bar of the last."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield None
        return
    start = time.monotonic()
    bars: dict[str, Any] = {}

    def show(stage: str, done: int, total: int) -> None:
        if time.monotonic() - start < _QUIET_SECONDS:
            return
        if stage not in bars:
            from tqdm import tqdm

            shown.close()
            unit = "B" if stage == "reading" else ""
            bar = tqdm(
                desc=stage, total=total, initial=done, unit=unit, unit_scale=True, leave=False
            )
            bars[stage] = shown.enter_context(bar)
        bars[stage].update(done - bars[stage].n)

    with ExitStack() as shown:
        yield show
