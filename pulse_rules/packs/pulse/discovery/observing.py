"""Gathers what the rules of rules/pulse/discovery observed into a sketch of each loop."""

from collections.abc import Iterator, Mapping
from itertools import count
from shlex import quote
from typing import Any

from ....datalog.model import Model
from .naming import is_version
from .sketch import PhaseSketch, Sketch

_RELATIONS = (
    *("observed_phase", "observed_start", "observed_end", "observed_branches", "observed_repeats"),
    *("observed_skip", "observed_retry", "observed_giving_up", "observed_effects", "observed_call"),
    *("observed_token", "observed_arrival", "observed_keeping", "observed_send"),
    *("timed_at_end", "observed_trace_key", "observed_missing"),
)


def sketches_of(model: Model, ids: Mapping[int, str]) -> dict[int, Sketch]:
    """Of the loops in `ids`, each of which is known by its number as it is logged."""
    model.prepare(_RELATIONS)
    sketches = _named(model, ids)
    for loop, name in rows_of(model, "observed_phase"):
        if loop in sketches:
            sketches[loop].phases[name] = PhaseSketch()

    def about(relation: str) -> Iterator[Any]:
        for loop, name, *rest in sorted(rows_of(model, relation)):
            if phase := loop in sketches and sketches[loop].phases.get(name):
                yield phase, *rest

    for phase, traces in about("observed_start"):
        phase.starts = traces
    for phase, traces in about("observed_end"):
        phase.ends = traces
    branchings = sorted(about("observed_branches"), key=lambda row: (not row[2], -len(row[1])))
    for phase, successors, is_whole in branchings:
        if is_whole or not any(each.issuperset(successors) for each in phase.branches):
            phase.branches.add(frozenset(successors))
    for (phase,) in about("observed_repeats"):
        phase.repeats = True

    for (phase,) in about("observed_skip"):
        phase.on_failure = "skip"
    for phase, most in about("observed_retry"):
        phase.on_failure, phase.max_retries = "retry", most
    # A phase with `max_retries` must use them all before it gives up.
    for phase, retries in about("observed_giving_up"):
        if retries != phase.max_retries:
            phase.max_retries = None

    for (phase,) in about("observed_effects"):
        phase.has_effects = True
    for phase, call in about("observed_call"):
        phase.calls.add(call)
    for phase, side, token, always in about("observed_token"):
        (phase.emitted if side == "emitted" else phase.consumed)[token] = always
    for phase, token in about("observed_arrival"):
        phase.arrivals.add(token)
    for phase, token in about("observed_keeping"):
        phase.kept.add(token)
    for phase, token, receiver in about("observed_send"):
        phase.sends.add((token, receiver))
    for sketch in sketches.values():
        if any(phase.max_retries for phase in sketch.phases.values()):
            sketch.assumptions.append("`max_retries` is the most that any run needed")
    for loop, doubt in _doubts(model):
        if loop in sketches:
            sketches[loop].assumptions.append(doubt)
    return sketches


def _doubts(model: Model) -> Iterator[tuple[int, str]]:
    """Signs that the log was not read as it was meant."""
    for (loop,) in rows_of(model, "timed_at_end"):
        yield loop, "its times seem to mark where phases end; if so, pass --field end_time=KEY"
    for loop, key in sorted(rows_of(model, "observed_trace_key")):
        option = quote(f"trace_id={key}")
        yield loop, f"each file is one trace; if `{key}` names the run, pass --field {option}"
    for loop, field, path in sorted(rows_of(model, "observed_missing")):
        yield loop, f"`{field}` is left out, since no event has `{path}`"


def rows_of(model: Model, relation: str) -> list[Any]:
    """Untyped, so that a row can be unpacked into columns of known types."""
    return model.rows(relation)


def _named(model: Model, ids: Mapping[int, str]) -> dict[int, Sketch]:
    seen = {loop for loop, _ in rows_of(model, "observed_phase")}
    logged = [row for row in rows_of(model, "logged_loop") if row[0] in seen and row[0] in ids]
    sketches, taken = {}, set[tuple[str, str]]()
    for loop, name, version in sorted(logged, key=lambda row: (not is_version(row[2]), row[1:])):
        loop_id = ids[loop]
        versions = (version if is_version(version) and not n else f"0.{n or 1}.0" for n in count())
        sketch = Sketch(loop_id, next(each for each in versions if (loop_id, each) not in taken))
        taken.add((loop_id, sketch.version))
        if loop_id != name:
            sketch.assumptions.append(
                f"the log calls this loop `{name}`, so audit it with --field loop_id="
            )
        if version not in ("", sketch.version):
            sketch.assumptions.append(
                f"the log calls this version `{version}`, so audit it with --field version="
            )
        sketches[loop] = sketch
    return sketches
