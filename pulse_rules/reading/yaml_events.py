"""YAML text to parser events.

libyaml is many times faster than a parser in Python, but keeps to YAML 1.1's syntax. What
it refuses is given to ruamel.yaml, which knows 1.2. Their events have the same names and fields.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import yaml

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def events(text: str) -> Iterator[Any]:
    """Raises PyYAML's errors, whichever parser found the fault."""
    given = 0
    try:
        for event in yaml.parse(text, _Loader):
            given += 1
            yield event
    except yaml.MarkedYAMLError as first_error:
        yield from _remaining_events(text, given, first_error)


def _remaining_events(text: str, given: int, first_error: Exception) -> Iterator[Any]:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import MarkedYAMLError, YAMLError

    got_further = False
    try:
        for event in islice(YAML(typ="safe", pure=True).parse(text), given, None):
            got_further = True
            yield event
    except MarkedYAMLError as error:
        if got_further:
            raise yaml.MarkedYAMLError(
                error.context, None, error.problem, error.problem_mark
            ) from None
        raise first_error from None
    except (YAMLError, AssertionError, ValueError, OverflowError):
        # The last three are its answers to an unknown %YAML version and to an escape past Unicode.
        raise first_error from None


def kind(event: Any) -> str:
    """Such as `Scalar` or `MappingStart`."""
    return type(event).__name__.removesuffix("Event")
