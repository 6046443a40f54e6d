"""The installed command, and `python -m pulse_rules`."""

import gc
import signal
import sys
from typing import NoReturn

_INTERRUPTED = 130


def run() -> NoReturn:
    # The process makes little garbage and ends soon, so it never collects any.
    gc.disable()
    # There may be temporary files to remove, and workers to stop.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        from .cli import main

        status = main()
    except KeyboardInterrupt:
        status = _INTERRUPTED
    gc.freeze()
    sys.exit(status)


if __name__ == "__main__":
    run()
