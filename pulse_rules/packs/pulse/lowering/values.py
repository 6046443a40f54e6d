"""Parses the small languages inside a manifest's strings."""

import re
from fractions import Fraction
from functools import lru_cache
from math import copysign

_SCHEMES = frozenset({"phase", "signal", "substrate", "loop"})
_TRIGGER = re.compile(r"\s*phase:\s*(\S*)(?:\s+when\b(.*)|\s*)", re.DOTALL)

_DAY = 86_400_000
_UNIT_MS = {
    "ms|milliseconds?": 1,
    "s|secs?|seconds?": 1_000,
    "m|mins?|minutes?": 60_000,
    "h|hrs?|hours?": 3_600_000,
    "d|days?": _DAY,
    "w|weeks?": 7 * _DAY,
    "months?": 30 * _DAY,
    "years?": 365 * _DAY,
}
_PERIODS = {
    "hourly": "1h",
    "daily": "1d",
    "nightly": "1d",
    "weekly": "1w",
    "monthly": "1month",
    "quarterly": "3months",
    "yearly": "1year",
}
_ISO_UNITS = ("year", "month", "w", "d", "h", "m", "s")

_NUMBER = r"[0-9]+(?:\.[0-9]+)?"
_UNIT = f"(?:{'|'.join(_UNIT_MS)})"
_PART = re.compile(rf"({_NUMBER}) ?({_UNIT})(?![a-z]) ?")
_ISO_DURATION = re.compile(
    rf"P(?=.)(?:({_NUMBER})Y)?(?:({_NUMBER})M)?(?:({_NUMBER})W)?(?:({_NUMBER})D)?"
    rf"(?:T(?=.)(?:({_NUMBER})H)?(?:({_NUMBER})M)?(?:({_NUMBER})S)?)?"
)
_RATE = re.compile(rf"{_NUMBER} ?/ ?(?:{_NUMBER} ?)?{_UNIT}")
_RELEASE = re.compile(r"0*([0-9]{1,18})\.0*([0-9]{1,18})\.0*([0-9]{1,18})(?![0-9])")
_LONGEST_QUANTITY = 100
_LONGEST_MS = 1e300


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
        ms = duration_ms(text)
        forms = {
            "name": bool(text),
            "offset": ms is not None,
            "duration": bool(ms),
            "rate": _RATE.fullmatch(text) is not None,
        }
    elif not isinstance(value, bool):
        forms = {"milliseconds": value >= 0, "count": value >= 1 and value % 1 == 0}
    return [form for form, fits in forms.items() if fits]


def duration_ms(text: str) -> Fraction | None:
    """`1h30m`, `weekly` or `PT5M`. A month has 30 days, and a year 365."""
    text = _PERIODS.get(text.strip(), text.strip())
    if not 0 < len(text) <= _LONGEST_QUANTITY:
        return None
    if iso := _ISO_DURATION.fullmatch(text):
        parts = list(zip(iso.groups("0"), _ISO_UNITS, strict=True))
    elif _PART.sub("", text):
        return None
    else:
        parts = _PART.findall(text)
    return sum((Fraction(amount) * _unit_ms(unit) for amount, unit in parts), Fraction())


def _unit_ms(unit: str) -> int:
    return next(ms for spellings, ms in _UNIT_MS.items() if re.fullmatch(spellings, unit))


def release_of(version: str) -> tuple[int, ...] | None:
    """The major, minor and patch numbers."""
    return tuple(map(int, match.groups())) if (match := _RELEASE.match(version)) else None


def bounded_ms(amount: float) -> float:
    """So that a whole loop's latencies have a finite sum."""
    return float(amount) if abs(amount) < _LONGEST_MS else copysign(_LONGEST_MS, amount)
