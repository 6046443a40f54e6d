"""Near misses, and what a report says besides its findings."""

from . import brunch_cases as bru
from . import dialogica_cases as dlg
from . import mnemoverse_cases as mne
from .case import found

LEFT_OUT = "pending: lines with MNE01–MNE04 are left out; no rule examined it"
PIER = bru.PLUGIN.replace("| 2 |", "| 3 | `pier` | a landing | a place |\n| 2 |").replace(
    "| `boat` | speed", "| `pier` | name | named | no | x |\n| `boat` | speed"
)
GOAL = bru.PLUGIN.replace(
    "| `boat` | speed", "| `objective` | also | at least 1 | no | x |\n| `boat` | speed"
)
DEMANDED = {"related": ["demanded here"]}

DIALOGICA = {
    "a pass says what it leaves unsaid": dlg.log([dlg.start()]).saying(
        DLG02="pass: presence and shape only; no signature is verified", DLG03="pass"
    ),
    "a malformed line leaves only the state in doubt": dlg.log(
        [dlg.start(), dlg.turn(pulse_n=-1)], found("malformed-field", 2)
    ).saying(DLG01="pass", DLG03="pending: malformed lines are left out"),
    "a fault is shown at its field, with the line that came first": dlg.log(
        [
            *(dlg.turn(), dlg.start(), dlg.start(), dlg.turn(turn_id="t")),
            *(dlg.turn(turn_id="t"), dlg.turn(pulse_n=20), dlg.turn("a", "a")),
        ],
        found("loop-not-started", "/header/loop_id"),
        found(
            "loop-started-twice", "/header/loop_id", related=["first started here /header/loop_id"]
        ),
        found("turn-id-reused", related=["first used here /turn_id"]),
        found("duplicate-pulse", related=["first used here /header/pulse_n"]),
        found("participants-mismatch", "/header/participants"),
    ),
    "who is missing is who is in the loop at that line": dlg.log(
        [
            *(dlg.start("a b"), dlg.change("b", "a"), dlg.change("c", "a c"), dlg.turn("a", "a")),
            *(dlg.change("c", "a"), dlg.change("b", "a b"), dlg.turn("a", "a")),
        ],
        found("participants-mismatch", 4, missing=["c"]),
        found("participants-mismatch", 7, missing=["b"]),
    ),
    "one who left is shown leaving": dlg.log(
        [dlg.start(), dlg.change("b", "a"), dlg.turn("b", "a")],
        found("sender-not-member", 3, related=["left here /header/participants_delta/0"]),
    ),
    "a creator may start with any claim that it grants": dlg.log(
        [dlg.start(roles={"a": "witness"})], spares="DLG05"
    ),
    "the moderators and holders are those of the moment": dlg.log(
        [
            *(dlg.start(roles={"m": "moderator"}), dlg.give("m", "witness")),
            *(
                dlg.give("n", "moderator"),
                dlg.give("x", "witness", "b"),
                dlg.give("m", "moderator"),
            ),
            *(dlg.give("n", "witness"), dlg.give("m", "witness"), dlg.give("o", "moderator")),
        ],
        found("unauthorized-role-change", 4, moderators=["n"]),
        found("party-limit-exceeded", 5, holders=["m", "n"]),
    ),
    "of two moderators who stay, the earlier is named": dlg.log(
        [dlg.start(roles={"z": "moderator"}), dlg.give("m", "moderator"), dlg.turn()],
        found("party-limit-exceeded", 2),
        found("unsigned-turn", "/turn_id", moderator="z"),
    ),
}
MNEMOVERSE = {
    "a pass with a warning says so": mne.trace(
        [mne.request(), mne.reply(metrics={"planner_ms": 2501})], found("time-budget-exceeded")
    ).saying(MNE07="pass: with a warning", MNE06="pass", MNE11="skipped: no line names a stream"),
    "a line that is left out may have been of any kind": mne.trace(
        [mne.request(intent=5)], found("invalid-value")
    ).saying(MNE01="pass", MNE11=LEFT_OUT),
    "a bare payload has no references": mne.bare(mne.signal("ack")).saying(
        MNE04="skipped: a bare payload has nothing to refer to"
    ),
    "a line that is left out has no other fault": mne.trace(
        [
            mne.signal("ack") | {"payload": {"version": "v1", "seq": 0, "signal": "ack"}},
            mne.reply(kv_policy={"pin": ["a", "a"]}),
        ],
        found("unsupported-version", 1),
        found("unknown-reference", 2),
    ),
    "a repeated key is shown where it wins": mne.trace(
        [mne.request(), mne.reply(kv_policy={"evict": ["a"], "compress": ["b", "a"]})],
        found("kv-key-repeated", "/payload/kv_policy/compress/1", winner="compress"),
    ),
    "a budget is exceeded by the whole reply, or by a chunk's cost": mne.trace(
        [
            *(mne.request(budgets={"tokens_max": 2}), mne.stream(), mne.reply(3)),
            mne.chunk(0, cost=3, request_id="r"),
        ],
        found("token-budget-exceeded", "/payload"),
        found("token-budget-exceeded", "/payload/cost_tokens"),
    ),
    "a renamed field needs no minor bump as well": mne.trace(
        [mne.schema("v1", "a"), mne.schema("v1", "b")], found("major-bump-missing")
    ),
    "a limit on chunks is its own stream's": mne.trace(
        [
            *(mne.stream(client_caps={"max_chunk_tokens": 1}), mne.stream("t")),
            mne.chunk(0, cost=6, task_id="t"),
        ],
        spares="MNE14",
    ),
    "a burst lists its own chunks": mne.trace(
        [
            mne.stream(),
            mne.chunk(0),
            *(mne.chunk(n, 1000) for n in range(1, 5)),
            mne.chunk(5, 2000),
        ],
        found("burst-too-long", chunks=[{"seq": n, "ts": 1000} for n in range(1, 5)]),
    ),
    "the last ack is the last before the overrun": mne.trace(
        [
            *(mne.stream(), mne.chunk(0), mne.signal("ack", 0), *map(mne.chunk, range(1, 18))),
            mne.signal("ack", 17),
        ],
        found("ack-window-exceeded", last_ack=0),
    ),
}
BRUNCH = {
    "a faulty plugin stops all that follows": bru.model(
        bru.store([bru.speed("o"), bru.speed(supersedes="s")], pluginVersion="ferry/0"),
        found("malformed-plugin"),
        plugin=bru.PLUGIN.replace("| yes |", "| Yes |"),
    ).saying(BRU02="skipped: BRU01 failed"),
    "a faulty store stops all that follows": bru.broken(
        bru.store([bru.speed("o")], pluginVersion="ferry/0"),
        ("an id is used twice in captures", "o"),
    ).saying(BRU01="pass", BRU03="skipped: BRU02 failed"),
    "a heading that is pushed down is not one too many": bru.edited(
        "## Moves", "## Steps\n## Moves", (21, {"expected": "## Moves"})
    ),
    "a table in another section is prose": bru.model(
        [bru.speed()],
        plugin=bru.PLUGIN.replace("## Moves", "## Moves\n| a |\n| b |").replace(
            "## Purpose", "## Purpose\n| a |"
        ),
    ),
    "a faulty Kinds table accuses no row": bru.edited("| what it is |", "| what |", (4, {})),
    "nor does a faulty Must know table accuse a kind": bru.edited(
        "| kind | slot | precision", "| kind |\n\n| precision", (9, {}), (9, {})
    ),
    "the header is no row of a kind that is called kind": bru.edited(
        "| 2 |", "| 3 | kind | x | y |\n| 2 |", (7, {"found": "none"})
    ),
    "an event closes the issue that it names": bru.model(
        bru.store(
            [bru.speed()],
            [bru.issue("o", kind="missing"), bru.issue("c", "j", "missing")],
            [bru.closing(), bru.closing("f", "j")],
        ),
        spares="BRU02",
    ),
    "only a conflicting issue disputes a capture": bru.model(
        bru.store([bru.speed()], [bru.issue("s", kind="ambiguous")]), spares="BRU07"
    ),
    "an id that names nothing has no successors": bru.broken(
        bru.store(
            [bru.speed(supersedes="x"), bru.speed("t", supersedes="x")],
            events=[bru.retraction("y"), bru.retraction("y", "f")],
        ),
        ("no capture has this id", "x"),
        ("no capture has this id", "y"),
    ),
    "a cycle is reported once, whichever way it runs": bru.model(
        [
            *(bru.speed("a", supersedes="k"), bru.speed("b", supersedes="d")),
            *(bru.speed("k", supersedes="b"), bru.speed("d", supersedes="a")),
        ],
        found("succession-cycle", cycle=["a", "d", "b", "k"]),
    ),
    "an open conflict is no divergence": bru.model(
        bru.store(
            [bru.speed(regime="prescribed"), bru.speed("t", regime="practiced")], [bru.issue("s t")]
        ),
        found("open-conflict", **DEMANDED),
    ),
    "only the ids that match no node dangle": bru.model(
        bru.store(
            [bru.says("o", "objective:o:needs", ["boat:a", "x"]), bru.speed()], base=[bru.CREW]
        ),
        found("unsupported-objective", resolved=1, dangling=["x"]),
        plugin=bru.PLUGIN.replace("at least 1 |", "at least 2 |"),
    ),
    "only an objective's first list draws nodes into the slice": bru.model(
        bru.store(
            [
                *(bru.speed(), bru.says("b", "boat:b:crew", ["boat:b", "y"])),
                *(bru.says("g", "objective:o:also", ["boat:b"]), bru.says("x", "boat:c:speed", 1)),
            ]
        ),
        plugin=GOAL,
    ).saying(sliceNodeIds=["boat:a", "objective:o"], complete=True, hints=[]),
    "nor does a boat's slot of the same name": bru.model(
        [bru.speed(), bru.says("n", "boat:a:needs", ["boat:b"]), bru.says("b", "boat:b:speed", 1)],
        plugin=bru.PLUGIN.replace(
            "| `boat` | speed", "| `boat` | needs | at least 1 | no | x |\n| `boat` | speed"
        ),
    ).saying(sliceNodeIds=["boat:a", "objective:o"]),
    "the next question is about a node that blocks": bru.model(
        bru.store(
            [bru.says("o", "objective:o:needs", ["boat:a", "pier:p", "x"])],
            base=[bru.CREW, bru.says("p", "pier:p:name", "")],
        ),
        found("unaddressed", **DEMANDED),
        found("no-selected-slot", **DEMANDED),
        plugin=PIER,
    ).saying(
        complete=False,
        sliceNodeIds=["boat:a", "objective:o", "pier:p"],
        hints=[{"nodeId": "boat:a", "pattern": "P1", "ask": "How was the last crossing?"}],
    ),
    "each gap shows its row, and what the slot holds": bru.model(
        bru.store(
            [
                bru.says("o", "objective:o:needs", [f"boat:{name}" for name in "abcde"]),
                bru.says("a1", "boat:a:speed", 1, regime="prescribed"),
                bru.says("a2", "boat:a:speed", 1, regime="practiced"),
                bru.says("b", "boat:b:speed", 1, status="tentative"),
                bru.says("c", "boat:c:speed", 1, status="defaulted"),
                bru.says("d", "boat:d:speed", absence="not-applicable"),
                bru.says("e", "boat:e:speed", 1, "number"),
                *(bru.says(f"{n}3", f"boat:{n}:crew", ["x", "y"]) for n in "abcd"),
                bru.says("e3", "boat:e:crew", []),
            ],
            base=(),
        ),
        found("unresolved-divergence", actual="divergence", **DEMANDED),
        found("inadmissible-status", actual="value: range, tentative", **DEMANDED),
        found("missing-evidence", **DEMANDED),
        found("unaccepted-absence", actual="absence: not-applicable, explicit", **DEMANDED),
        found("below-required-precision", actual="value: number, explicit", **DEMANDED),
        found("no-selected-slot"),
        accept="explicit,defaulted",
    ),
    "too few items are counted in their own slot": bru.model(
        bru.store([bru.speed(), bru.says("c", "boat:a:crew", ["x", "y"])], base=[bru.NEEDS]),
        found("too-few-items", items=2, **DEMANDED),
        plugin=bru.PLUGIN.replace("at least 2", "at least 3"),
    ),
}
BY_PACK = {"dialogica": DIALOGICA, "mnemoverse": MNEMOVERSE, "brunch": BRUNCH}
CASES = {f"{pack}: {name}": case for pack, its in BY_PACK.items() for name, case in its.items()}
