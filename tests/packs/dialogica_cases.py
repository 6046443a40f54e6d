from base64 import b64encode

from .case import Case, as_lines, found

LOOP, OTHER, TIP = "a" * 64, "b" * 64, "c" * 64
SIGNATURE = b64encode(bytes(64)).decode()
MODERATED = {"m": "moderator"}
_OUTSIDE_THE_HEADER = ("turn_id", "ciphertext", "pub_key", "role")


def call(path, sender, participants="a b", **fields):
    outer = {key: fields.pop(key) for key in _OUTSIDE_THE_HEADER if key in fields}
    header = {"loop_id": LOOP, "participants": participants.split(), "merkle_tip": TIP, **fields}
    return {"call": path, "sender": sender, **outer, "header": header}


def start(participants="a b", sender="a", **fields):
    return call("/loop/start", sender, participants, **fields)


def turn(sender="a", participants="a b", **fields):
    return call("/turn", sender, participants, **{"ciphertext": "", "p_token": "", **fields})


def change(keys, participants, sender="a", **fields):
    return call(
        "/loop/participants", sender, participants, participants_delta=keys.split(), **fields
    )


def give(key, role, sender="a", participants="a b", **fields):
    return call("/loop/role", sender, participants, pub_key=key, role=role, **fields)


def witness(turn_id, signature=SIGNATURE):
    return {"call": "witness", "turn_id": turn_id, "witness_sig": signature}


def numbered(calls):
    """By default a call's pulse is ten times its line, and a turn's id is `t` and its line."""
    for line, each in enumerate(calls, 1):
        if isinstance(each.get("header"), dict):
            each = {**each, "header": {"pulse_n": line * 10, **each["header"]}}
        yield {"turn_id": f"t{line}", **each} if each.get("call") == "/turn" else each


def log(calls, *findings, spares=""):
    return Case("dialogica", {"log.jsonl": as_lines(numbered(calls))}, findings, spares)


CASES = {
    "a sound log, with nulls and fields of its own": log(
        [
            start(roles={"a": None}, extra=5, turn_type=None),
            turn(turn_type="x" * 32, participants_delta=[], role="participant"),
            witness("t2"),
            call("/loop/ruleset", "b", "b a a", ruleset_cid="cid"),
        ],
        spares="DLG01 DLG02 DLG03 DLG04 DLG05 DLG06 DLG07 DLG08 DLG09 DLG10 DLG11 DLG12",
    ),
    "each missing field is a finding, and its line takes no effect": log(
        [start(), turn(p_token=None, ciphertext=None, pulse_n=99), turn()],
        found("missing-field", 2, field="ciphertext", code=1001, loop=LOOP),
        found("missing-field", 2, field="header.p_token", code_name="MISSING_FIELD"),
    ),
    "each call has its own required fields": log(
        [
            *({}, {"call": "witness", "turn_id": "t"}, {"call": "/loop/start", "sender": "a"}),
            *(call("/loop/participants", "a"), call("/loop/ruleset", "a"), give(None, "x")),
        ],
        found("missing-field", 1, field="call", loop=None),
        found("missing-field", 2, field="witness_sig"),
        found("missing-field", 3, field="header"),
        found("missing-field", 4, field="header.participants_delta"),
        found("missing-field", 5, field="header.ruleset_cid"),
        found("missing-field", 6, field="pub_key"),
    ),
    "wrong types and forms": log(
        [
            *(start(), {"call": "/loop/stop"}, turn(pulse_n=True), turn(pulse_n=-1)),
            *(turn(pulse_n=2**64), turn(merkle_tip=TIP + "\n"), turn(sender=""), turn(role=5)),
        ],
        found("malformed-field", 2, field="call", value="/loop/stop"),
        found("malformed-field", 3, field="header.pulse_n", value=True),
        found("malformed-field", 4, value=-1),
        found("malformed-field", 5, field="header.pulse_n"),
        found("malformed-field", 6, field="header.merkle_tip"),
        found("malformed-field", 7, field="sender"),
        found("malformed-field", 8, field="role"),
    ),
    "a turn before its loop starts": log(
        [turn(), start(), turn(turn_id="t1")], found("loop-not-started", 1, loop=LOOP)
    ),
    "a second start changes nothing": log(
        [start(), start("x", "x", pulse_n=99), turn()],
        found("loop-started-twice", 2, earlier_line=1),
    ),
    "a turn id is unique across loops": log(
        [start(), turn(), start(loop_id=OTHER), turn("z", turn_id="t2", loop_id=OTHER)],
        found("turn-id-reused", 4, turn_id="t2", earlier_line=2, loop=OTHER),
    ),
    "a witness before its turn": log(
        [start(), witness("t3", "bad"), turn()], found("unknown-turn", 2, turn_id="t3")
    ),
    "an unsigned turn under a moderator": log(
        [start(), give("m", "moderator"), turn()],
        found("unsigned-turn", 3, moderator="m", appointed_line=2, code=1002, reason="missing"),
    ),
    "signatures are needed just while there is a moderator": log(
        [
            *(start(), turn(), give("b", "moderator"), turn(moderator_sig=SIGNATURE)),
            *(change("b", "a"), turn("a", "a")),
        ],
        spares="DLG02",
    ),
    "a signature with no moderator": log(
        [start(roles=MODERATED), give("m", "witness"), turn(moderator_sig=SIGNATURE)],
        found("unexpected-signature", 3),
    ),
    "malformed signatures, on any call": log(
        [start(moderator_sig=""), turn(moderator_sig=SIGNATURE[4:]), witness("t2", "é")],
        found("malformed-signature", 1),
        found("malformed-signature", 2, field="moderator_sig"),
        found("malformed-signature", 3, field="witness_sig", loop=LOOP),
    ),
    "a stale pulse": log(
        [start(), turn(), turn(pulse_n=5), turn(pulse_n=15)],
        found("stale-pulse", 3, pulse=5, highest=20, highest_line=2, code=1003),
        found("stale-pulse", 4, highest=20),
        spares="DLG04",
    ),
    "a repeated pulse is not also stale": log(
        [start(), turn(), turn(pulse_n=10)],
        found("duplicate-pulse", 3, pulse=10, first_line=1, code=1004),
        spares="DLG03",
    ),
    "pulses have 64 bits, and belong to their loop": log(
        [
            *(start(pulse_n=2**63 - 1), turn(pulse_n=2**64 - 1), start(loop_id=OTHER, pulse_n=0)),
            turn(pulse_n=2**64 - 2, note="\u003a"),
        ],
        found("stale-pulse", 4, pulse=2**64 - 2, highest=2**64 - 1),
    ),
    "a false claim": log(
        [start(), turn("b", role="moderator"), turn(roles={"a": "witness", "b": "moderator"})],
        found("unauthorized-role", 2, claimed="moderator", held="participant", code=1005),
        found("unauthorized-role", 3, claimed="witness"),
    ),
    "a claim may name the role before the line or after it": log(
        [
            start(roles={"a": "facilitator"}),
            give("a", "witness", roles={"a": "witness"}),
            give("a", "assistant", roles={"a": "witness"}),
        ],
        spares="DLG05",
    ),
    "a creator who is no member has no role to claim": log(
        [start(sender="c"), call("/loop/ruleset", "c", ruleset_cid="", roles={"c": "participant"})],
        found("unauthorized-role", 2, claimed="participant"),
        spares="DLG10",
    ),
    "a header that disagrees with the state": log(
        [start(), change("b c", "a b"), turn("a", "a")],
        found("participants-mismatch", 2, missing=["c"], surplus=["b"]),
        found("participants-mismatch", 3, missing=["c"], missing_count=1, surplus=[]),
    ),
    "a header with one key too many": log(
        [start(), turn("a", "a b c")], found("participants-mismatch", 2, surplus=["c"])
    ),
    "a repeated key toggles once": log(
        [start(), change("b b", "a")], found("repeated-delta-key", 2, key="b")
    ),
    "a delta on another call is not applied": log(
        [start(), turn(participants_delta=["b"]), turn("b")],
        found("misplaced-delta", 2, keys=["b"]),
    ),
    "one who leaves loses its role, and a holder who joins keeps it": log(
        [
            start(roles={"b": "assistant", "w": "witness"}),
            *(change("b w", "a w"), change("b", "a b w"), turn("w", "a b w", role="witness")),
            turn("b", "a b w", role="assistant"),
        ],
        found("unauthorized-role", 5, held="participant"),
        spares="DLG06 DLG09",
    ),
    "turn types": log(
        [start(), turn(turn_type=""), turn(turn_type="é"), turn(turn_type="x" * 33)],
        found("bad-turn-type", 2, bytes=0),
        found("bad-turn-type", 3, value="é", bytes=2),
        found("bad-turn-type", 4, bytes=33),
    ),
    "a member gives a role, and it takes effect": log(
        [start(roles=MODERATED), give("b", "facilitator", "b"), give("w", "witness", "m")],
        found("unauthorized-role-change", 2, sender="b", creator="a", moderators=["m"]),
    ),
    "even to make a participant": log(
        [start("b"), give("c", "participant", "b", "b")], found("unauthorized-role-change", 2)
    ),
    "a member may add a participant, but no more than that": log(
        [
            start("b"),
            change("c", "b c", "b", roles={"c": "participant", "b": "participant"}),
            change("d", "b c d", "b", roles={"d": "assistant"}),
        ],
        found("unauthorized-role-change", 3, key="d", role="assistant", moderators=[]),
    ),
    "a role over its cap, when it gains a holder": log(
        [start("a b c"), turn("a", "a b c"), give("c", "participant", "a", "a b c")],
        found("party-limit-exceeded", 1, role="participant", cap=2, holders=["a", "b", "c"]),
    ),
    "the other caps": log(
        [
            start(roles={"x": "assistant", "y": "assistant", "f": "facilitator", **MODERATED}),
            *(give("z", "assistant"), give("g", "facilitator"), give("n", "moderator")),
        ],
        found("party-limit-exceeded", 2, count=3),
        found("party-limit-exceeded", 3, holders=["f", "g"]),
        found("party-limit-exceeded", 4, role="moderator", cap=1),
    ),
    "a swap stays within the cap, and other roles have none": log(
        [start(roles=dict.fromkeys("vwxyz", "witness")), change("b c", "a c")], spares="DLG09"
    ),
    "a stranger gets that finding alone": log(
        [start(), turn("z", role="moderator"), give("y", "witness", "z")],
        found("sender-not-member", 2, sender="z"),
        found("sender-not-member", 3),
        spares="DLG05 DLG08",
    ),
    "a creator who left may manage the loop, but not speak": log(
        [start(), change("a", "b"), give("w", "witness", "a", "b"), turn("a", "b")],
        found("sender-not-member", 4, left_line=2),
        spares="DLG08",
    ),
}
