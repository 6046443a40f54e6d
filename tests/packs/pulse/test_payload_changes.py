"""A new payload schema is called a widening only if it accepts what the old one did."""

import copy
import random
from collections import Counter

import pytest
from jsonschema import Draft202012Validator

from pulse_rules.packs.pulse.tokens.differences import differences

TEXT, NUMBER = {"type": "string"}, {"type": "number"}
LEAVES = [TEXT, NUMBER, {"enum": ["x", 1]}, {"type": "number", "minimum": 1}, {}]
VALUES = ["x", "y", 0, 1, None, [], ["x"], [1], {}, {"a": "x"}, {"a": 1, "b": "x"}]
NAMES = "abc"
DRAFT_7 = {"$schema": "http://json-schema.org/draft-07/schema#"}


def record(*required, **properties):
    return {"type": "object", "required": list(required), "properties": properties}


def kinds(new, old):
    return {each.kind for each in differences(new, old)}


def based_on(base, **fields):
    return {"$ref": "#/definitions/base", "definitions": {"base": base}, **fields}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (record(a=TEXT), record(a=TEXT | {"readOnly": True, "x-unit": "ms"}), set()),
        (record(a=TEXT), {"allOf": [record(a=TEXT)]}, set()),
        (record(a=TEXT), {"allOf": [record(a=TEXT), {"required": ["a"]}]}, {"other"}),
        (record(a=TEXT), {"allOf": [record(a=TEXT), record(a={"maxLength": 3})]}, {"other"}),
        (record(a=TEXT), based_on(record(a=TEXT, b=TEXT)), {"addition"}),
        (based_on(TEXT), based_on(TEXT, maxLength=3), {"other"}),
        (based_on(TEXT, **DRAFT_7), based_on(TEXT, maxLength=3, **DRAFT_7), set()),
        ({"anyOf": [TEXT, NUMBER]}, {"anyOf": [NUMBER, TEXT]}, set()),
        ({"anyOf": [TEXT, NUMBER]}, {"anyOf": [TEXT]}, {"other"}),
        ({"oneOf": [record(), TEXT]}, {"oneOf": [record(a=TEXT), TEXT]}, {"unknown"}),
        ({"$ref": "urn:x:one"}, {"$ref": "urn:x:one", "title": "One"}, {"unknown"}),
        (
            record() | {"additionalProperties": False},
            record(a=TEXT) | {"additionalProperties": False},
            {"other"},
        ),
    ],
)
def test_a_change_is_of_its_kind(old, new, expected):
    assert kinds(new, old) == expected


def random_schema(rng, depth=2):
    if depth == 0 or rng.random() < 0.2:
        return dict(rng.choice(LEAVES))
    match rng.randrange(8):
        case 0 | 1 | 2:
            keyword = rng.choice(["allOf", "anyOf", "oneOf"])
            return {keyword: [random_schema(rng, depth - 1) for _ in range(2)]}
        case 3:
            return {rng.choice(["items", "not"]): random_schema(rng, depth - 1)}
    names = rng.sample(NAMES, rng.randint(1, 2))
    schema = record(
        *names[: rng.randint(0, 1)], **{n: random_schema(rng, depth - 1) for n in names}
    )
    return schema | ({"additionalProperties": False} if rng.random() < 0.2 else {})


def subschemas(schema):
    yield schema
    inner = [*schema.get("properties", {}).values(), schema.get("items"), schema.get("not")]
    for each in (*inner, *(s for k in ("allOf", "anyOf", "oneOf") for s in schema.get(k, ()))):
        if each is not None:
            yield from subschemas(each)


def changed(rng, old):
    """An added property is named `new`, which no sender of the old payloads has used."""
    new = copy.deepcopy(old)
    part = rng.choice(list(subschemas(new)))
    before = dict(part)
    match rng.randrange(7):
        case 0 | 1:
            part.setdefault("properties", {})["new"] = random_schema(rng, 1)
        case 2:
            part.clear()
            part["allOf"] = [before, rng.choice([{"title": "More"}, random_schema(rng, 1)])]
        case 3:
            part.clear()
            part["$ref"], new["$defs"] = "#/$defs/moved", {"moved": before}
        case 4:
            part["required"] = rng.sample(NAMES, 1)
        case 5:
            part["additionalProperties"] = rng.choice([False, TEXT, True])
        case 6:
            part.update(random_schema(rng, 1))
    return new


def random_payload(rng):
    if rng.random() < 0.3:
        return rng.choice(VALUES)
    return {name: rng.choice(VALUES) for name in rng.sample(NAMES, rng.randint(0, 3))}


def test_a_widening_accepts_every_old_payload():
    rng, outcomes = random.Random(20), Counter()
    payloads = [random_payload(rng) for _ in range(60)]
    for _ in range(600):
        new = changed(rng, old := random_schema(rng))
        before, after = Draft202012Validator(old), Draft202012Validator(new)
        refused = [each for each in payloads if before.is_valid(each) and not after.is_valid(each)]
        is_widening = kinds(new, old) <= {"addition"}
        assert not (is_widening and refused), (old, new, refused[0])
        outcomes[is_widening, bool(refused)] += 1
    assert min(outcomes[True, False], outcomes[False, True]) > 100
