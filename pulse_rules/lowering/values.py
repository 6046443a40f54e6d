"""Parses the small languages inside a manifest's strings."""

import re
from functools import lru_cache

_SCHEMES = frozenset({"phase", "signal", "substrate", "loop"})
_TRIGGER = re.compile(r"\s*phase:\s*(\S*)(?:\s+when\b(.*)|\s*)", re.DOTALL)

_NUMBER = r"[0-9]+(?:\.[0-9]+)?"
_UNIT = (
    r"(?:ms|milliseconds?|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?"
    r"|months?|years?)"
)
_DURATION = re.compile(
    rf"(?:{_NUMBER} ?{_UNIT} ?)+|hourly|daily|nightly|weekly|monthly|quarterly|yearly"
    rf"|P(?=.)(?:{_NUMBER}Y)?(?:{_NUMBER}M)?(?:{_NUMBER}W)?(?:{_NUMBER}D)?"
    rf"(?:T(?=.)(?:{_NUMBER}H)?(?:{_NUMBER}M)?(?:{_NUMBER}S)?)?"
)
_RATE = re.compile(rf"{_NUMBER} ?/ ?(?:{_NUMBER} ?)?{_UNIT}")
_LONGEST_QUANTITY = 100


@lru_cache(maxsize=4096)
def alternatives(text: str) -> list[tuple[str, str]]:
    """The scheme and name of each alternative in `inputs.from` or `outputs.to`."""
    found = []
    for alternative in filter(None, map(str.strip, text.split("|"))):
        scheme, colon, name = alternative.partition(":")
        if colon and scheme in _SCHEMES:
            found.append((scheme, name.strip()))
        else:
            found.append(("external", "") if alternative == "external" else ("other", alternative))
    return found


def split_trigger(text: str) -> tuple[str, str | None] | None:
    """The phase and the predicate of `phase:ID when PREDICATE`."""
    if (match := _TRIGGER.fullmatch(text)) is None:
        return None
    return match[1], None if match[2] is None else match[2].strip()


def forms_of(value: object) -> list[str]:
    """The forms in which a cadence parameter can be read."""
    return _forms_of_scalar(value) if isinstance(value, str | int | float) else []


@lru_cache(maxsize=4096, typed=True)
def _forms_of_scalar(value: str | float) -> list[str]:
    forms = {}
    if isinstance(value, str):
        text = value.strip()[:_LONGEST_QUANTITY]
        is_offset = _DURATION.fullmatch(text) is not None
        is_zero = re.search("[1-9]|ly$", text) is None
        forms = {
            "name": bool(text),
            "offset": is_offset,
            "duration": is_offset and not is_zero,
            "rate": _RATE.fullmatch(text) is not None,
        }
    elif not isinstance(value, bool):
        forms = {"milliseconds": value >= 0, "count": value >= 1 and value % 1 == 0}
    return [form for form, fits in forms.items() if fits]


@lru_cache(maxsize=4096)
def version_rank(version: str) -> str:
    """Pads each number, so that 1.10.0 sorts after 1.9.0 as text."""

    def padded(number: re.Match[str]) -> str:
        digits = number[0].lstrip("0")
        return f"{len(digits):08}{digits}"

    return re.sub("[0-9]+", padded, version)
