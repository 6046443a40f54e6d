"""Where the rules, facts and schemas are, and where compiled rules are kept."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).parent

# A wheel carries the data folders inside the package; a checkout has them beside it.
DATA = _PACKAGE / "_data" if (_PACKAGE / "_data").is_dir() else _PACKAGE.parent


def cache_folder() -> Path:
    if chosen := os.environ.get("PULSE_RULES_CACHE_DIR"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "pulse-rules")
