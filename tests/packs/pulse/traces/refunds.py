"""Four runs of one loop, which every log in `written/` holds. The last leaves out `verify`."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from ....builders import loop, phase

WRITTEN = Path(__file__).with_name("written")
LOOP_ID = "acme.refunds"

_START = datetime(2026, 4, 10, 12, tzinfo=UTC)
_CALLS = {"verify": ["policy.check_policy", "memory.retrieve_context"], "pay": ["bank.transfer"]}
_RUNS = {
    "r1": "receive verify pay notify",
    "r2": "receive verify! verify pay notify",
    "r3": "receive verify decline notify",
    "r4": "receive pay notify",
}


@dataclass
class Step:
    trace_id: str
    phase_id: str
    status: str
    time: datetime
    duration_ms: int
    calls: list[str]


STEPS = [
    Step(
        trace_id,
        name.rstrip("!"),
        "error" if name.endswith("!") else "ok",
        _START + timedelta(seconds=run, milliseconds=125 * place),
        20 + place,
        _CALLS.get(name, []),
    )
    for run, (trace_id, names) in enumerate(_RUNS.items())
    for place, name in enumerate(names.split())
]

MANIFEST = loop(
    "receive:retrieve > verify",
    phase("verify > pay decline", on_failure="retry"),
    *("pay > notify", "decline > notify", "notify >"),
    name=LOOP_ID,
)
