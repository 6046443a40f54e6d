"""An audit case lists every finding that its events raise, so it also shows what does not fire."""

from typing import NamedTuple

import pulse_rules

from ...builders import said_by

START = 1_775_822_400
"""2026-04-10T12:00:00Z, in epoch seconds."""

_STATUSES = {"!": "error", "~": "running"}


def event(spec, at=None, *, takes=None, emits=None, calls=None, **fields):
    """`"a!"` failed and `"a~"` is running. `at` counts seconds; a token is `NAME` or `NAME#ID`."""
    built = {"phase_id": spec.rstrip("!~")}
    if spec[-1] in _STATUSES:
        built["status"] = _STATUSES[spec[-1]]
    if at is not None:
        built["time"] = START + at
    for field, tokens in (("consumed", takes), ("emitted", emits)):
        if tokens is not None:
            built[field] = list(map(token, tokens.split())) if isinstance(tokens, str) else tokens
    if calls is not None:
        built["calls"] = calls.split()
    return built | fields


def token(spec, **data):
    name, _, token_id = spec.partition("#")
    fields = ({"id": token_id} if token_id else {}) | ({"data": data} if data else {})
    return {"token": name, **fields} if fields else name


def trace(*steps, name="t", loop=None, at=None, **fields):
    """Events, or phases separated by spaces. With `at`, those without a time are a second apart."""
    events = [
        each
        for step in steps
        for each in (map(event, step.split()) if isinstance(step, str) else [step])
    ]
    shared = {"trace_id": name, **({"loop_id": loop} if loop else {}), **fields}
    return [
        shared | ({} if at is None else {"time": START + at + index}) | each
        for index, each in enumerate(events)
    ]


def cloudevent(kind, token_id, source="pulse://loops/acme.main", at=0, **fields):
    minutes, seconds = divmod(at, 60)
    return {
        "specversion": "1.0",
        "id": token_id,
        "type": f"org.opensentience.pulse.{kind}",
        "source": source,
        "time": f"2026-04-10T12:{minutes:02}:{seconds:02}Z",
        **fields,
    }


class Expected(NamedTuple):
    rule: str
    index: int
    witness: dict


def finds(rule, index, run=None, **witness):
    """A finding at the event with this index."""
    return Expected(rule, index, witness | ({"run": run.split()} if run else {}))


class Case(NamedTuple):
    manifests: tuple
    events: list
    findings: list
    tests: dict
    options: dict
    pending: list | None
    summary: dict

    def run(self, engine="duckdb", **options):
        return pulse_rules.audit(
            self.events, self.manifests, engine=engine, **self.options, **options
        )

    def verify(self, engine="duckdb"):
        report = self.run(engine)
        found = sorted(report.findings, key=lambda f: (f.rule, index_of(f), f.message))
        assert [(f.rule, index_of(f)) for f in found] == [e[:2] for e in self.findings]
        for finding, expected in zip(found, self.findings, strict=True):
            assert said_by(finding, expected.witness) == expected.witness
        subject = report.subjects[0]
        assert {test: subject.tests[test] for test in self.tests} == self.tests
        assert all(len(each.tests) == 23 for each in report.subjects)
        failed = {t for each in report.subjects for t in each.tests if each.tests[t] == "fail"}
        assert failed == {finding.test for finding in found if finding.severity == "error"}
        if self.pending is not None:
            items = [item for each in report.subjects for item in each.pending]
            assert len(items) == len(self.pending)
            assert all(words in i.reason for words, i in zip(self.pending, items, strict=True))
        assert {name: SUMMARIES[name](report) for name in self.summary} == self.summary


def _counts(traces):
    return (traces.conforming, traces.deviating, traces.unchecked, traces.open)


SUMMARIES = {
    "traces": lambda report: _counts(report.traces),
    "loop_traces": lambda report: [_counts(each.traces) for each in report.subjects],
    "phases": lambda report: list(report.subjects[0].unexercised_phases),
    "edges": lambda report: [" ".join(edge) for edge in report.subjects[0].unexercised_edges],
    "subjects": lambda report: [(each.id, each.version) for each in report.subjects],
    "reasons": lambda report: report.subjects[0].reasons["T21"],
}


def index_of(finding):
    """-1 for a finding about a manifest."""
    is_event = finding.location.path == "<events>"
    return int(finding.location.pointer.split("/")[1]) if is_event else -1


def case(*items, options=None, pending=None, summary=None, **tests):
    """Manifests, lists of events and expected findings; then the statuses of the first subject."""
    return Case(
        manifests=tuple(each for each in items if isinstance(each, dict)),
        events=[event for each in items if isinstance(each, list) for event in each],
        findings=sorted((e for e in items if isinstance(e, Expected)), key=lambda e: e[:2]),
        tests=tests,
        options=options or {},
        pending=pending,
        summary=summary or {},
    )
