"""Well-formedness. No manifest is given, so a well-formed choreography is pending."""

from ..loop.case import finds
from .builders import inline, parallel, step, talk
from .case import case

ASK, REPLY = "1: a>b Ask", "2: b>a Reply after 1"
INNER = talk(ASK, REPLY, name="inner")


def at(index, field="step"):
    return f"/global_type/{index}/{field}"


def sound(*entries):
    return case("pending", talk(*entries), reason="needs the manifest of")


def faulty(*entries, among=None):
    steps = [each for each in entries if not isinstance(each, tuple)]
    return case("fail", talk(*steps, among=among), *(e for e in entries if isinstance(e, tuple)))


def nested(depth):
    return parallel(nested(depth - 1)) if depth else ASK


TEXTBOOK = {
    "two buyers": sound(
        "1: alice>seller Ask",
        parallel("2: seller>alice Quote", "3: seller>bob Quote", after=[1]),
        "4: alice>bob Share after 2",
        "5: bob>seller Yes after 3 4 ? price <= 100",
        "6: bob>seller No after 3 4 ? price > 100",
        "7: seller>bob Date after 5",
    ),
    "OAuth": sound(
        "1: user>client Ask",
        "2: client>user Login after 1",
        "3: user>auth Login after 2",
        "4: auth>client Code after 3 ? consent == true",
        "5: auth>client No after 3 ? consent == false",
        "6: client>auth Code after 4",
        "7: auth>client Grant after 6 ? consent == true",
        "8: client>resource Grant after 7",
        "9: resource>client Data after 8",
        "10: client>user Reply after 5 9",
    ),
    "two-phase commit": sound(
        parallel("1: leader>one Ask", "2: leader>two Ask"),
        "3: one>leader Yes after 1 ? one_ready == true",
        "4: one>leader No after 1 ? one_ready == false",
        "5: two>leader Yes after 2 ? two_ready == true",
        "6: two>leader No after 2 ? two_ready == false",
        parallel(
            "7: leader>one Go ? one_ready == true && two_ready == true",
            "8: leader>two Go ? one_ready == true && two_ready == true",
            "9: leader>one Stop ? one_ready == false || two_ready == false",
            "10: leader>two Stop ? one_ready == false || two_ready == false",
            after=[3, 4, 5, 6],
        ),
        "11: one>leader Ack after 7 9",
        "12: two>leader Ack after 8 10",
    ),
    "a non-local choice": faulty(
        "1: a>b Yes ? x > 0",
        "2: b>a No ? x <= 0",
        finds(
            "choice-without-owner",
            at(0, "guard"),
            name="x",
            step="1",
            example="x = 1",
            other="t.b",
            other_step="2",
        ),
    ),
    "an uninformed sender": faulty(
        "1: a>b Yes ? kappa > 0",
        "2: a>b No ? kappa == 0",
        "3: b>c Note after 1",
        "4: b>c Note after 2",
        "5: c>a Go after 3",
        finds(
            "uninformed-sender",
            at(4),
            participant="t.c",
            example="kappa = 1",
            other_example="kappa = 0",
        ),
    ),
    "a race": faulty(
        "1: a>b Ask ? kappa > 0",
        "2: a>b Ask ? kappa > 2",
        finds("racing-steps", at(1), step="2", other="1", example="kappa = 3"),
    ),
}

CASES = TEXTBOOK | {
    # structure
    "the schema refuses it": case(
        "skipped",
        talk(step(ASK) | {"afer": [1]}),
        finds("schema-violation", at(0, "afer")),
    ),
    "a repeated step": faulty(ASK, "1: b>a Reply after 1", finds("duplicate-step", at(1))),
    "a number and its text are one step": faulty(
        ASK, step(REPLY) | {"step": "1", "after": []}, finds("duplicate-step", at(1))
    ),
    "an unknown participant": faulty(
        ASK,
        "2: c>a Reply",
        finds("unknown-participant", at(0, "to"), participant="t.b"),
        finds("unknown-participant", at(1, "from"), participant="t.c"),
        among="a",
    ),
    **{
        f"the unknown token {name}": faulty(
            step(ASK) | {"token": name}, finds("unknown-token", at(0, "token"))
        )
        for name in ("OutcomeSignl", "pulse.v1.Ask")
    },
    "an unregistered token": case(
        "pending", talk("1: a>b Other"), finds("unregistered-token", at(0, "token"))
    ),
    "an unknown after": faulty(
        ASK, "2: b>a Reply after 1 7", finds("unknown-step", at(1, "after/1"), earlier="7")
    ),
    "a self-send": faulty("1: a>a Ask", finds("self-send", at(0, "to"))),
    "a cycle of after": faulty(
        "1: a>b Ask after 3",
        REPLY,
        "3: a>b Go after 2",
        "4: a>b Stop after 4 3",
        finds("after-cycle", at(1, "after/0"), cycle=["1", "3", "2", "1"]),
        finds("after-cycle", at(3, "after/0"), cycle=["4", "4"]),
    ),
    "position orders nothing": sound(REPLY, ASK),
    "an order within a parallel": faulty(
        parallel(ASK, parallel("3: a>b Go after 2")),
        REPLY,
        finds("ordered-parallel", at(0, "parallel/1/parallel/0/step"), step="3", earlier="1"),
    ),
    "parallel four deep": sound(nested(4)),
    "parallel five deep": faulty(
        nested(5),
        finds("parallel-too-deep", at(0, "parallel/0/" * 4 + "parallel")),
        finds("schema-violation", at(0, "parallel/0/" * 4 + "parallel")),
    ),
    # inlining
    "an inlined member of a parallel keeps its order": case(
        "pending pending",
        talk(parallel(inline(1, "inner"), "2: a>c Note"), "3: a>c Go after 1 2", among="a b c"),
        INNER,
    ),
    "a fault across an inlining": case(
        "fail pending",
        talk(inline(1, "inner"), "2: a>b Ask"),
        INNER,
        finds("racing-steps", at(1), other="1.1"),
    ),
    "the highest version is inlined": case(
        "pending skipped pending",
        talk(inline(1, "inner"), "2: a>b Ask"),
        INNER | {"version": "1.9.0"},
        talk("1: a>b Go", name="inner", version="1.10.0"),
    ),
    "a cycle of inlining": case(
        "fail fail fail",
        talk(inline(1, "x"), among="a"),
        talk(inline(1, "y"), name="x", among="a"),
        talk(inline(1, "x"), name="y", among="a"),
        *[finds("inlining-cycle", at(0, "choreography"), cycle=["t.x", "t.y"])] * 3,
    ),
    "a missing inlined choreography": case(
        "pending",
        talk(inline(1, "inner"), "2: a>b Go after 1.2"),
        finds("unknown-choreography", at(0, "choreography")),
        reason="t.inner is missing",
    ),
    "an invalid inlined choreography": case(
        "pending skipped",
        talk(inline(1, "inner"), among="a"),
        INNER | {"version": "x"},
        finds("schema-violation", "/version"),
        reason="t.inner is invalid",
    ),
    # execution
    "a guard that cannot hold": faulty(
        "1: a>b Ask ? kappa < 0", finds("step-never-happens", at(0))
    ),
    "a guard that its branch rules out": faulty(
        "1: a>b Ask ? x > 0", "2: b>a Reply after 1 ? x < 0", finds("step-never-happens", at(1))
    ),
    "a chooser goes on after the branch that it skipped": sound(
        "1: a>b Ask ? x > 0", REPLY, "3: a>c Note after 2 ? x <= 0"
    ),
    "a skip by another does not let a sender go on": faulty(
        ASK,
        "2: b>a Reply after 1 ? x > 0",
        "3: a>c Note after 2 ? x <= 0",
        finds("step-never-happens", at(2)),
    ),
    "an order that nobody can enforce": faulty(
        ASK,
        "2: c>d Note after 1",
        finds("unenforceable-order", at(1), earlier="1", participant="t.c"),
    ),
    "an order that a relay enforces": sound(ASK, "2: b>c Go after 1", "3: c>d Note after 1 2"),
    "a relay that may be skipped": faulty(
        "1: c>a Ask",
        "2: a>b Ask after 1",
        "3: b>c Go after 2 ? kappa > 0",
        "4: c>d Note after 2 3",
        finds("unenforceable-order", at(3), earlier="2", example="kappa = 0"),
        finds("uninformed-sender", at(3), example="kappa = 0", other_example="kappa = 1"),
    ),
    "a skipped step stands for its own": faulty(
        "1: a>b Ask",
        "2: b>d Go after 1 ? kappa > 0",
        "3: c>d Note",
        "4: d>a Data after 2 3",
        finds("unenforceable-order", at(3), earlier="1", example="kappa = 0"),
        finds("uninformed-sender", at(3)),
    ),
    "a message that may or may not come": faulty(
        ASK,
        "2: a>b Note ? kappa > 0",
        "3: b>a Reply after 1 2",
        "4: b>a Ack after 3",
        finds("uninformed-sender", at(2), example="kappa = 0", other_example="kappa = 1"),
    ),
    "a later message looks like an earlier one": faulty(
        "1: a>b Ask ? kappa > 0",
        REPLY,
        "3: a>b Ask after 2",
        finds("uninformed-sender", at(1), example="kappa = 1"),
    ),
    "counting tells a sender": sound(ASK, "2: a>b Ask after 1 ? kappa > 0", "3: b>a Reply after 2"),
    "a name that was read before has its owner": sound(
        "1: a>b Ask ? kappa > 0", "2: b>a Reply after 1 ? max_kappa > 5"
    ),
    "steps that exclude each other do not race": sound("1: a>b Ask ? x > 0", "2: a>b Ask ? x < 0"),
    "a guard that is not understood": case(
        "pending",
        talk("1: a>b Ask ? it rains", "2: a>b Ask"),
        finds("unknown-predicate", at(0, "guard")),
        reason="a guard is not understood",
    ),
    "too many guards": case(
        "pending",
        talk(*(f"{n}: a>b Ask ? x{n} > 0" for n in range(12))),
        reason="too many combinations",
    ),
}
