"""What a call gives back: a JSON object, or a refusal."""

import json
from collections.abc import Sequence
from typing import Any, TypeAlias

from ..errors import InputError, ManifestError, PulseRulesError
from ..reporting.json_report import finding_as_json
from ..validation.faults import Fault

Reply: TypeAlias = dict[str, Any]

_MOST_FAULTS_NAMED = 10


class RefusalError(PulseRulesError):
    """A bad call. `details` are further fields of the reply."""

    def __init__(self, message: str, **details: object) -> None:
        super().__init__(message)
        self.details = details


class UnavailableError(RefusalError):
    """A good call that the server cannot serve, as when its disk is full."""


def refusal_of(error: PulseRulesError) -> Reply:
    if isinstance(error, RefusalError):
        return {"error": str(error), **error.details}
    if isinstance(error, ManifestError):
        return {"error": str(error), "findings": list(map(finding_as_json, error.findings))}
    advice = {"help": error.help} if isinstance(error, InputError) and error.help else {}
    return {"error": str(error), **advice}


def refuse_faults(what: str, faults: Sequence[Fault]) -> None:
    if faults:
        named = [f"{fault.problem} ({fault.advice})" for fault in faults[:_MOST_FAULTS_NAMED]]
        more = [f"and {len(faults) - len(named):,} more"] * (len(faults) > len(named))
        raise RefusalError(f"{what}: {'; '.join(named + more)}")


def as_text(value: object) -> str:
    """Compact JSON that UTF-8 can hold."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)
    try:
        text.encode()
    except UnicodeEncodeError:
        # JavaScript can store half of a surrogate pair.
        return json.dumps(value, separators=(",", ":"), default=str)
    return text
