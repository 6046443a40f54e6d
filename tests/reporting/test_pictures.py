"""What the pictures are drawn from, and the shapes that strain them."""

import pytest

import pulse_rules
from pulse_rules.reporting.phase_graph import PhaseGraph
from pulse_rules.reporting.timeline_chart import draw_timeline
from pulse_rules.reporting.topology import Node, draw_topology
from pulse_rules.results.illustration import Link, Timeline, Traffic

from ..analysis.samples import leaky
from ..builders import LINEAR, loop, nests, phase, send
from ..rules.trace.case import START, event, trace

SECOND = 10**9
FORKED = loop(
    "a:retrieve > l r", phase("l > j", parallel=True), phase("r > j", parallel=True), "j > a"
)


def drawn(report):
    return report._illustration


def test_arrows_come_from_the_current_version_of_each_loop(engine):
    old = leaky(connections=[send("a", LINEAR, "acme.gone")], nesting=nests("acme.x", parent="a.y"))
    new = leaky(
        version="2.0.0",
        connections=[send("a", LINEAR), send("a", LINEAR, "", name="blank")],
        nesting=nests("acme.inner", parent="acme.outer"),
    )
    assert drawn(pulse_rules.check(old, new, illustrate=True, engine=engine)).links == [
        Link("acme.main", "acme.inner", ""),
        Link("acme.main", "acme.other", LINEAR),
        Link("acme.outer", "acme.main", ""),
    ]


def test_an_arrow_counts_what_its_own_phase_emitted(engine):
    manifest = leaky(connections=[send("a", LINEAR), send("a", LINEAR, name="again")])
    events = trace(event("a", emits=f"{LINEAR} {LINEAR} OutcomeSignal"), event("b", emits=LINEAR))
    report = pulse_rules.audit(events, manifest, illustrate=True, engine=engine)
    assert drawn(report).links == [Link("acme.main", "acme.other", LINEAR, 2)]


def test_traffic_follows_the_branches_of_a_fork(engine):
    events = [*trace("a l r j", name="t"), *trace("a r l j j", name="u")]
    report = pulse_rules.audit(events, FORKED, illustrate=True, engine=engine)
    assert drawn(report).traffic[0] == [
        Traffic("a", "l", False, 2),
        Traffic("a", "r", False, 2),
        Traffic("j", "j", True, 1),
        Traffic("l", "j", False, 2),
        Traffic("r", "j", False, 2),
    ]


def test_violations_are_counted_over_the_whole_log_whatever_the_limit():
    events = [e for at in (0, 1, 100) for e in trace("a a b", name=f"t{at}", at=at)]
    events += trace("a a b", name="untimed")
    timeline = drawn(pulse_rules.audit(events, loop(), illustrate=True, max_findings=1)).timeline
    assert (timeline.start, timeline.span, timeline.untimed) == (START * SECOND, 5 * SECOND, 1)
    assert {i: c for i, c in enumerate(timeline.counts) if c} == {0: {"T21": 2}, 20: {"T21": 1}}
    assert draw_timeline(timeline).note.endswith("5 seconds. Not shown: 1 violation with no time.")


def test_there_is_no_chart_without_times_or_violations():
    assert drawn(pulse_rules.audit(trace("a a b"), loop(), illustrate=True)).timeline is None
    assert draw_timeline(Timeline(0, SECOND, [{}], 0)) is None


def chain(length):
    middle = [f"p{n} > p{n + 1}" for n in range(1, length - 1)]
    return loop("p0:retrieve > p1", *middle, f"p{length - 1} > p0")


def test_a_graph_that_is_too_large_keeps_what_its_findings_name():
    manifest = chain(300)
    manifest["phases"][-3] |= {"outputs": {"tokens": [LINEAR]}}
    report = pulse_rules.check(manifest)
    graph = PhaseGraph(report.subjects[0].automaton, report.findings, ())
    drawing = graph.draw("it")
    lit = [box.title for box in drawing.boxes if box.part in graph.parts_of(report.findings[0])]
    assert lit == ["p297", "p298", "p299"]
    assert drawing.note.startswith("This shows 120 of 300 phases")


def test_a_dense_graph_is_cut_to_what_can_be_laid_out():
    names = [f"p{n}" for n in range(20)]
    manifest = loop(*(f"{name}:retrieve > {' '.join(names)}" for name in names))
    drawing = PhaseGraph(pulse_rules.derive(manifest).automaton, (), ()).draw("it")
    assert drawing.note.endswith("200 of 400 edges.")


@pytest.mark.parametrize("size", [5, 60])
def test_every_arrow_of_a_topology_is_routed_and_every_loop_has_its_own_place(size, capfd):
    links = [Link(f"n{n}", f"n{n * n % size}", f"T{k}") for n in range(size) for k in range(5)]
    drawing = draw_topology(links, {f"n{n}": Node("pass", "") for n in range(size + 1)})
    assert capfd.readouterr() == ("", "")
    assert len({box.centre for box in drawing.boxes}) == size
    assert all(arrow.route.path and arrow.route.head for arrow in drawing.arrows)
    assert drawing.arrows[0].lines == (["T0", "T1", "T2", "and 2 more"] if size == 5 else [])
    assert drawing.note.endswith("Not shown: 1 loop with no arrow.")
