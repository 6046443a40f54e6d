"""Guards keep costly relations empty where a subject has no use for them.

To lose a guard changes no finding, only the time that a large input takes. So these tests count
facts, which unlike seconds are the same on every machine.
"""

import importlib

import pytest

import pulse_rules

from .choreography.builders import talk
from .choreography.form_cases import ASK

pytestmark = pytest.mark.sampled(one_in=8)

# By folder and case, the relations that must stay empty.
IDLE = {
    "rules.loop": {
        "predicates that cannot hold": "has_param performs route",
        "own inner loop": "contains_loop route",
        "retrying a whole fork, whatever the order of the list": "unclear_split",
        "dangling references": "edge",
        "free text in a degraded loop": "outside_source",
        "degraded target lists the signal": "addressed",
        "own parent": "contains_loop",
        "inferred entries and exits": "outside_source",
        "latencies": "delay",
        "a fork within a fork": "overlapping offshoots",
        "missing substrates": "requires",
        "lossy delivery": "written_delivery",
    },
    "rules.trace": {
        "handed over with no times, by id": (
            "begins_again can_show emitted_twice first_attempt first_mention handles_deliberation "
            "has_checked_part inbox irregular_transition known_emitter moves_on needs_outcome "
            "onward replayed untimed used_twice"
        ),
        "an unknown phase closes no fork": ("moves_on needs_successor suspect_transition"),
        "a manifest with no graph": "evidence",
        "the inner loop was stable": "conflicting_payloads known_sender phaseless sender",
        "a rollback is a failure": "begins_again retry",
        "a failed event consumes nothing, by id": "may_end outcome seen",
        "declared effects": "hidden_call performs",
        "an untimed log is complete": "may_end",
        "from a loop that never sent it, by id": "queued_use sent_to",
        "nor is its second use": "known_sender sender",
        "one output for each signature": "first_output unstable",
        "an event resent unchanged": "identified_event shared_event_id",
        "one workspace for each trace": "first_in_workspace spans_workspaces",
        "an unknown phase is reported once": "irregular_transition",
        "half a clock orders nothing": "may_go_on",
        "lost in a complete log, by id": "queued_emission",
        "asked of an inner loop, which answers, by id": "starts_inner",
        "calls alone are evidence": "declared_call",
        "no quorum": "open",
        "a CloudEvent that was published twice": "redundant_cloudevent witnessed",
        "a manifest with no graph judges no step": "evidence",
        "a phase recovers by its own policy": "recovers",
        "a loop does not wait for itself": "triggered",
        "a required workspace is shown by events": "several_workspaces",
    },
    "rules.compat": {
        "the default delivery is spelt out": (
            "breaking_change bumped_enough fired handles_linear kind_differs loosened provable "
            "revised touched"
        ),
        "a phase that never ended is removed": "ends_after stuck_cycle",
        "refinements are tightened": "idempotent loosened",
        "a condition is split in two": "moved",
        "a linear token is taken by another phase": "linear_change stopped_accepting",
        "a list in another order is a patch": "lists_token",
        "an input requires a substrate": "lists_token",
        "a latency is added, and a branch_predicate has no order": "unknown_branch_field",
        "phases are added at both ends": "kind_differs",
        "a run of added phases alone": "diverges",
        "a linear token is added": "registered_use",
        "the dialect's names match vendor ids, and its silence constrains nothing": "moved",
        "a signal of the dialect is removed": "trigger_changed",
        "a receiver, when a condition is narrowed": "moved",
        "even one that never had anything to send": "left_unfed",
    },
    "rules.choreography": {
        "a second round that no run has": (
            "can_end carried_by chooser circular delay delivers expects_token goes_on handles "
            "has_run leads_to lists_inputs lists_token may_start named next_after open_question "
            "outside_source own_guard past_guard relay requires run_through serial_successor stuck "
            "unordered_arrivals was_linear"
        ),
        "an unknown after": "absent obligation received_before valuations",
        "a cycle of after": "cyclic_wait earlier_read",
        "a guard that is not understood": "guard_allows races",
        "a sender names the phase": "kind_differs step_taker",
        "an uninformed sender": "races",
        "a choreography with an unknown guard leaves its loops open": "step_depth",
    },
    "packs": {
        "dialogica: a turn before its loop starts": "early_usurpation surplus",
        "mnemoverse: another version is left out, and so are references to it": (
            "answers declaration"
        ),
        "mnemoverse: a sound stream, at every limit": "last_ack outrun",
        "mnemoverse: references to what comes later": "cost",
        "brunch: a bare id will do, whatever its status": "outside_gap",
    },
}


def sizes_of(relations):
    def measure(model):
        assert model.program.stratum_of.keys() >= set(relations)
        return {relation: model.size(relation) for relation in relations}

    return measure


@pytest.mark.parametrize(("folder", "name"), [(f, name) for f in IDLE for name in IDLE[f]])
def test_a_relation_that_is_not_needed_stays_empty(folder, name, watch_model):
    relations = IDLE[folder][name].split()
    sizes = watch_model(sizes_of(relations))
    importlib.import_module(f"tests.{folder}.test_cases").CASES[name].verify()
    assert sizes[-1] == dict.fromkeys(relations, 0)


def test_an_audit_does_not_study_choreographies(watch_model):
    sizes = watch_model(sizes_of(["ordered"]))
    pulse_rules.audit([{"phase_id": "start"}], [talk(ASK)])
    assert sizes[-1] == {"ordered": 0}
