"""The order of text that has numbers in it."""

import re
from functools import lru_cache


@lru_cache(maxsize=4096)
def version_rank(version: str) -> str:
    """Pads each number, so that 1.10.0 sorts after 1.9.0 as text."""

    def padded(number: re.Match[str]) -> str:
        digits = number[0].lstrip("0")
        return f"{len(digits):08}{digits}"

    return re.sub("[0-9]+", padded, version)
