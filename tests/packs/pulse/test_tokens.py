import pytest

import pulse_rules
from pulse_rules import extension_faults, is_additive_extension, load_token_registry
from pulse_rules.validation.schema import Schema

from ...builders import ROOT, loop, phase

TEXT = {"type": "string"}
NOTE = "acme.v1.Note"


def record(required=(), **properties):
    return {"type": "object", "required": list(required), "properties": properties}


def test_the_canonical_tokens():
    assert {
        t.name: (t.linearity, t.variance, t.ttl_ms) for t in load_token_registry().values()
    } == {
        "TopologyContext": ("linear", "covariant", 60_000),
        "DeliberationRequest": ("linear", "invariant", 300_000),
        "DeliberationResult": ("linear", "invariant", 300_000),
        "OutcomeSignal": ("linear", "covariant", 3_600_000),
        "ReputationUpdate": ("affine", "covariant", 86_400_000),
        "ConsolidationEvent": ("affine", "covariant", 3_600_000),
        "SurpriseSignal": ("linear", "invariant", 60_000),
        "SessionFidelityViolation": ("linear", "invariant", 86_400_000),
    }


@pytest.mark.parametrize(
    ("token", "required"),
    [
        ("TopologyContext", {"max_kappa": 0}),
        ("DeliberationRequest", {"question": "why?"}),
        ("DeliberationResult", {"verdict": "approve", "confidence": 0.8}),
        ("OutcomeSignal", {"action_id": "a", "status": "partial", "causal_parent_ids": []}),
        ("ReputationUpdate", {"subject": "x", "delta": -0.1}),
        ("ReputationUpdate", {"subject_id": "x", "delta": 1}),
        ("ConsolidationEvent", {"convergence_status": "converged"}),
        (
            "SurpriseSignal",
            dict.fromkeys(
                ["trace_id", "action_type", "predicted_state_hash", "actual_state_hash"], "x"
            )
            | {
                "edge_id": 3,
                "body_subtype": "os",
                "surprise_magnitude": 1,
                "surprise_kind": "other",
            },
        ),
        ("SessionFidelityViolation", {"test": "T22", "rule": "lost", "message": "m"}),
    ],
)
def test_a_payload_needs_its_required_fields_and_may_have_others(token, required):
    schema = Schema(load_token_registry()[token].payload_schema)
    assert not schema.faults(required | {"token": token, "version": "0.2", "unheard_of": []})
    for name in required:
        assert schema.faults({key: value for key, value in required.items() if key != name})


OLD = record(["id"], id=TEXT, tags={"type": "array", "items": record(name=TEXT)})


def with_tags(**fields):
    return record(["id"], id=TEXT, tags={"type": "array", "items": record(**fields)})


@pytest.mark.parametrize(
    ("new", "faults"),
    [
        (OLD, []),
        (OLD | {"description": "reworded"}, []),
        (with_tags(name={"type": ["string"]}, colour=TEXT), []),
        (with_tags(name={"$ref": "#/$defs/t"}) | {"$defs": {"t": TEXT}}, []),
        (with_tags(title=TEXT), ["/tags/*/name: was removed or renamed"]),
        (with_tags(required=["name"], name=TEXT), ["/tags/*/name: is newly required"]),
        (
            with_tags(name={"type": "integer"}),
            ['/tags/*/name: `type` changed from "string" to "integer"'],
        ),
        (
            with_tags(name=TEXT | {"maxLength": 3}),
            ["/tags/*/name: `maxLength` changed from nothing to 3"],
        ),
        (OLD | {"required": []}, ["/id: is no longer required"]),
        (
            OLD | {"additionalProperties": False},
            ["/: `additionalProperties` changed from a schema to false"],
        ),
        (OLD | {"anyOf": [{}]}, ["/: `anyOf` changed from nothing to a list of 1"]),
        (OLD | {"allOf": [record(extra=TEXT)]}, []),
        ({"$ref": "#/$defs/old", "properties": {"extra": TEXT}, "$defs": {"old": OLD}}, []),
    ],
)
def test_an_extension_only_adds_optional_properties(new, faults):
    assert extension_faults(new, OLD) == faults
    assert is_additive_extension(new, OLD) is (not faults)


@pytest.mark.parametrize(
    "use",
    [
        {"$ref": "#/$defs/base", "properties": {"other": {}}},
        {"$ref": "#named"},
        {"patternProperties": {"^x": {"$ref": "#/$defs/base"}}},
    ],
)
def test_a_change_behind_any_reference_is_seen(use):
    new, old = (
        use | {"$defs": {"base": {"$anchor": "named"} | record(a={"type": kind})}}
        for kind in ("integer", "string")
    )
    assert is_additive_extension(old, old)
    assert not is_additive_extension(new, old)


def test_only_schemas_can_be_compared():
    assert is_additive_extension({"minimum": 0.0}, {"minimum": 0})
    with pytest.raises(TypeError, match="payload_schema"):
        is_additive_extension("new.json", "old.json")


def test_one_fault_in_a_token_leaves_the_rest_of_it_in_force():
    entry = {"linearity": "affine", "ttl_ms": "soon", "payload_schema": "gone.json"}
    manifest = loop(phase("a:retrieve > b", emits=NOTE), "b >")
    assert pulse_rules.check(manifest, {"tokens": {NOTE: entry}}).counts == {"invalid-registry": 2}


def test_recursive_schemas_can_be_compared():
    tree = record(child={"$ref": "#"})
    assert is_additive_extension(record(child={"$ref": "#"}, name=TEXT), tree)
    assert not is_additive_extension(tree, record(child={"$ref": "#"}, name=TEXT))


def test_a_vendor_token_has_defaults_and_a_schema_beside_its_file(folder):
    folder("team/payloads/note.yaml", "properties: {text: {type: string}}")
    entries = {NOTE: {"payload_schema": "payloads/note.yaml"}, "acme.v2.Note": {}}
    tokens = load_token_registry(folder("team/tokens.json", {"tokens": entries}))
    assert tokens[NOTE].payload_schema == {"properties": {"text": TEXT}}
    assert tokens["acme.v2.Note"] == pulse_rules.Token("acme.v2.Note", "linear", "invariant", None)


def test_extends_may_name_a_token_of_a_later_file():
    newer = {"acme.v2.Note": {"extends": NOTE, "payload_schema": record(a=TEXT, b=TEXT)}}
    older = {NOTE: {"payload_schema": record(a=TEXT)}}
    assert load_token_registry({"tokens": newer}, {"tokens": older})["acme.v2.Note"].extends == NOTE


@pytest.mark.parametrize(
    ("entries", "line", "cause"),
    [
        ({"OutcomeSignal": {}}, 3, "cannot be redefined"),
        ({"pulse.v1.Note": {}}, 3, "not a valid key"),
        ({"note": {}}, 3, "not a valid key"),
        ({NOTE: {"linearity": "once"}}, 4, 'cannot be "once"'),
        ({NOTE: {"payload_schema": "gone.json"}}, 4, "gone.json: cannot read"),
        ({NOTE: {"payload_schema": {"type": 3}}}, 4, "not a usable JSON Schema"),
        ({NOTE: {"extends": "acme.v1.Gone"}}, 4, "is not registered"),
        ({NOTE: {"extends": NOTE}}, 4, "back to itself"),
        ({NOTE: {"extends": "OutcomeSignal"}}, 4, "both need a `payload_schema`"),
        ({NOTE: {"extends": "OutcomeSignal", "payload_schema": {}}}, 4, "/action_id: was removed"),
        ([], 2, "must be an object"),
    ],
)
def test_a_faulty_registry_is_refused_at_its_line(folder, entries, line, cause):
    with pytest.raises(pulse_rules.InputError) as caught:
        load_token_registry(folder("t.json", {"tokens": entries}))
    assert any(cause in f.message for f in pulse_rules.check(loop(), tokens="t.json").findings)
    assert (caught.value.rule, caught.value.location.line) == ("invalid-registry", line)


def test_a_token_may_be_registered_twice_only_alike():
    affine = {"tokens": {NOTE: {"linearity": "affine"}}}
    assert load_token_registry(affine, affine)[NOTE].linearity == "affine"
    with pytest.raises(pulse_rules.InputError, match="registered twice"):
        load_token_registry(affine, {"tokens": {NOTE: {}}})


def test_a_registry_counts_whether_named_or_found(folder):
    manifest = folder("m.json", loop(phase("a:retrieve > b", emits=NOTE), "b >"))
    registry = folder("z.json", {"tokens": {NOTE: {"linearity": "affine"}}})
    assert pulse_rules.check(manifest).counts == {"linear-token-lost": 1, "unregistered-token": 1}
    assert pulse_rules.check(manifest, tokens=registry).counts == {}
    assert pulse_rules.check(".", ROOT / "schemas").counts == {}
