import json

from .case import Case, found

PLUGIN = """\
Version: `ferry/1`
## Purpose
## Kinds
| # | kind | what it is | projects to |
|---|---|---|---|
| 1 | `objective` | a question | a measure |
| 2 | `boat` | a vessel | a resource |
## Must know
| kind | slot | precision | "not applicable" allowed | why the model needs it |
|---|---|---|---|---|
| `objective` | needs | at least 1 | no | scope |
| `boat` | speed | range | no | time |
| `boat` | crew | at least 2 | yes | staff |

Static floor: at least one `objective` and at least 1 `boat`.
## Patterns
| id | when | ask |
|---|---|---|
| P1 | a `boat` has gaps | How was the last crossing? |
| P2 | always | What else? |
## Moves
## Deliverable
"""
EVIDENCE = [
    {
        "excerpt": "so",
        "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1},
        "source": "user",
    }
]
BASES = {"defaulted": "declared-default", "external-lookup": "documented-transformation"}


def capture(name, content, status="explicit", **fields):
    basis = {"basis": {"type": BASES.get(status), "description": "usual"}}
    grounds = basis if status in BASES else {"evidence": EVIDENCE}
    identity = {"id": name, "confidence": "firm", "epistemicStatus": status}
    return {**identity, "content": content, **grounds, **fields}


def says(name, slot, value=..., precision="range", regime=None, absence=None, **fields):
    """`slot` is KIND:NODE:SLOT."""
    kind, node, slot = slot.split(":")
    said = {"absence": absence} if absence else {"value": value}
    assertion = {
        "type": "slot-asserted",
        "kind": kind,
        "node": node,
        "slot": slot,
        "assertion": said,
    }
    assertion |= {"precision": precision} if not absence else {}
    assertion |= {"sourceRegime": regime} if regime else {}
    return capture(name, {"value": assertion}, **fields)


def speed(name="s", value=5, precision="range", **fields):
    return says(name, "boat:a:speed", value, precision, **fields)


def issue(references, name="i", kind="conflicting"):
    origin = {"origin": {"type": "harness"}, "canDefault": False}
    return {"id": name, "type": kind, "references": references.split(), **origin}


def resolution(winner, losers, name="e"):
    parties = {"winnerCaptureId": winner, "loserCaptureIds": losers.split()}
    grounds = {"decision": "so", "evidence": EVIDENCE}
    return {"id": name, "type": "resolution", "issueId": "i", **parties, **grounds}


def retraction(target, name="e"):
    return {"id": name, "type": "retraction", "captureId": target, "evidence": EVIDENCE}


def closing(name="e", target="i"):
    return {"id": name, "type": "issue-closed", "issueId": target}


NEEDS = says("o", "objective:o:needs", ["boat:a"], "named")
CREW = says("c", "boat:a:crew", ["x", "y"], "named")
TWO = [speed(), speed("t", 6)]


def store(captures, issues=(), events=(), base=(NEEDS, CREW), **fields):
    return {"captures": [*base, *captures], "issues": issues, "events": events, **fields}


def model(contents, *findings, plugin=PLUGIN, **settings):
    contents = store(contents) if isinstance(contents, list) else contents
    files = {"plugin.md": plugin, "store.json": json.dumps(contents)}
    return Case("brunch", files, findings, **settings)


def edited(old, new, *faults):
    """A plugin with one change, and the line and a part of the witness of each fault."""
    assert old in PLUGIN
    findings = [found("malformed-plugin", line, **witness) for line, witness in faults]
    return model({"captures": 5}, *findings, plugin=PLUGIN.replace(old, new, 1))


def broken(contents, *breaches):
    findings = [found("inconsistent-store", condition=why, at=at) for why, at in breaches]
    return model(contents, *findings)


CASES = {
    "a complete model": model(
        store([speed(precision="spread")], pluginVersion="ferry/1"),
        spares=" ".join(f"BRU{number:02}" for number in range(1, 16)),
    ),
    "fences, deeper headings and later tables are passed over": model(
        store([speed()], pluginVersion="ferry/1"),
        plugin="```\nVersion: `no`\n```\n"
        + PLUGIN.replace("## Kinds", "## Kinds\n    | code |\n").replace(
            "## Moves", "\n| x |\n### More\n```\n## Not one\n```\n## Moves"
        ),
        spares="BRU01",
    ),
    "no version": edited("Version:", "Edition:", (1, {"section": "opening"})),
    "a heading out of place": edited("## Moves", "## Steps", (21, {"expected": "## Moves"})),
    "a heading too many": edited("## Deliverable", "## Deliverable\n## More", (23, {})),
    "a heading too few": edited("## Deliverable", "", (1, {"found": "the end of the file"})),
    "no table": edited(PLUGIN[PLUGIN.index("| id") : PLUGIN.index("## Moves")], "", (16, {})),
    "a wrong column": edited("| when |", "| if |", (17, {"expected": "the column when"})),
    "a column too few": edited("| when | ask |", "| when |", (17, {"found": "no more columns"})),
    "a column too many": edited("| ask |", "| ask | x |", (17, {"found": "the column x"})),
    "no dashes": edited("| ask |\n|---|---|---|", "| ask |", (18, {"found": "other text"})),
    "a header alone": edited("| ask |\n", "| ask |\n\n", (17, {"found": "none"})),
    "a cell too many": edited("What else?", "a \\| b", (20, {"section": "Patterns", "row": 20})),
    "a cell too few": edited("| always ", "", (20, {"found": "fewer"})),
    "an empty kind": edited("| 2 |", "| 3 | | x | y |\n| 2 |", (7, {"expected": "a kind"})),
    "a kind twice": edited("| 2 |", "| 3 | boat | x | y |\n| 2 |", (8, {"found": "boat again"})),
    "a kind with no row": edited("| 2 |", "| 3 | pier | x | y |\n| 2 |", (7, {"found": "none"})),
    "a row of no kind": edited("`boat` | crew", "`bot` | crew", (13, {"found": "bot"})),
    "an empty slot": edited("| crew |", "| |", (13, {"expected": "a slot"})),
    "a slot twice": edited("| crew |", "| speed |", (13, {"found": "speed again"})),
    "a wrong precision": edited("at least 2", "at least two", (13, {"found": "at least two"})),
    "neither yes nor no": edited("| yes |", "| Yes |", (13, {"expected": "yes or no"})),
    "an empty pattern id": edited("| P2 |", "| |", (20, {"expected": "an id"})),
    "a pattern id twice": edited("| P2 |", "| P1 |", (20, {"found": "P1 again"})),
    "no floor": edited("Static floor", "The floor", (8, {"found": "none"})),
    "an empty floor": edited("floor: ", "floor.\n\n", (15, {"found": "none"})),
    "a floor of no kind": edited("1 `boat`", "1 `ship`", (15, {"found": "ship"})),
    "a store of the wrong shape": model(
        store([speed(note=1), capture("d", {}, "defaulted", evidence=EVIDENCE)], [issue("o")]),
        found("malformed-store", field="captures.2.note"),
        found("malformed-store", field="captures.3.content.value"),
        found("malformed-store", field="captures.3.evidence"),
        found("malformed-store", field="issues.0.references"),
    ),
    "an event's evidence is the user's own": model(
        store(
            [],
            events=[
                retraction("c")
                | {"evidence": [EVIDENCE[0] | {"source": "user-affordance-payload"}]}
            ],
        ),
        found("malformed-store", "/events/0/evidence/0/source"),
    ),
    "evidence that ends before it starts": broken(
        [
            speed(
                evidence=[
                    EVIDENCE[0] | {"pointer": {"sessionId": "s", "entryStart": 2, "entryEnd": 1}}
                ]
            )
        ],
        ("`entryStart` comes after `entryEnd`", "/captures/2/evidence/0/pointer"),
    ),
    "an id twice": broken([speed("o")], ("an id is used twice in captures", "o")),
    "ids that name nothing": broken(
        store([speed(supersedes="x")], events=[closing()]),
        ("no capture has this id", "x"),
        ("no issue has this id", "i"),
    ),
    "a reference twice": broken(
        store([], [issue("o o", kind="missing")]), ("a capture is listed twice in references", "o")
    ),
    "closed twice": broken(
        store([], [issue("o", kind="missing")], [closing(), closing("f")]),
        ("an issue is closed twice", "i"),
    ),
    "a conflict that is merely closed": broken(
        store(TWO, [issue("s t")], [closing()]),
        ("only a resolution closes a conflicting issue", "i"),
    ),
    "a resolution of no conflict": broken(
        store(TWO, [issue("s t", kind="ambiguous")], [resolution("s", "t")]),
        ("a resolution closes only a conflicting issue", "i"),
    ),
    "a resolution of other captures": broken(
        store(TWO, [issue("s t")], [resolution("s", "c s")]),
        ("a resolution leaves out a capture of its issue", "t"),
        ("a resolution names a capture that its issue does not", "c"),
        ("a resolution's winner is among its losers", "s"),
    ),
    "a fork": broken(
        store([speed(), speed("t", supersedes="s")], events=[retraction("s")]),
        ("this capture is succeeded by both e and t", "s"),
    ),
    "a cycle": model(
        [speed(supersedes="u"), speed("t", supersedes="s"), speed("u", supersedes="t")],
        found("succession-cycle", cycle=["s", "t", "u"]),
    ),
    "a capture that supersedes itself": model(
        [speed(supersedes="s")], found("succession-cycle", cycle=["s"])
    ),
    "open conflicts that overlap, and outlive a capture": broken(
        store(TWO, [issue("s t"), issue("t c", "j")], [retraction("s")]),
        ("an open conflict references a capture that is not active", "s"),
        ("two open conflicts share a capture", "t"),
    ),
    "another plugin's store": model(
        store([], pluginVersion="ferry/0"),
        found("version-mismatch", store_version="ferry/0", plugin_version="ferry/1"),
    ),
    "an empty store": model(
        store([], base=()),
        found("too-few-nodes", 15, kind="objective", count=0, minimum=1),
        found("too-few-nodes", 15, kind="boat", diagnostic="below-minimum-count"),
    ),
    "an objective that relies on nothing, and a node outside the slice": model(
        store([says("o", "objective:o:needs", ["boat:A", 5])], base=[CREW]),
        found("unsupported-objective", node_id="objective:o", resolved=0, dangling=["boat:A"]),
        spares="BRU04 BRU06",
    ),
    "a bare id will do, whatever its status": model(
        store([says("o", "objective:o:needs", "boat:a", status="tentative")], base=[CREW]),
        found("unaddressed", slot="speed", actual="no reading", capture_ids=[]),
        spares="BRU05 BRU09",
    ),
    "with no dependency row, every node is in the slice": model(
        store([says("o", "objective:o:needs", "x", "spelled out")], base=[CREW]),
        found("unaddressed", node_id="boat:a"),
        plugin=PLUGIN.replace("at least 1 |", "named |"),
    ),
    "an answer that is put off": model(
        [speed(absence="deferred")], found("unaddressed", actual="absence: deferred, explicit")
    ),
    "readings that differ": model(
        [speed("z"), speed("b", precision="spread")], found("open-conflict", capture_ids=["z", "b"])
    ),
    "true is not 1": model([speed(value=1), speed("t", True)], found("open-conflict")),
    "an open conflict among readings that agree": model(
        store([speed(), speed("t")], [issue("s t")]), found("open-conflict", actual="conflict")
    ),
    "equal as JSON, and explicit if any is": model(
        [speed(value={"a": 1, "b": [2]}, status="inferred"), speed("t", {"b": [2.0], "a": 1})],
        spares="BRU07 BRU09",
    ),
    "beaten, retracted and superseded captures are gone": model(
        store(
            [*TWO, speed("u", 7), speed("v", 8, supersedes="u")],
            [issue("s t")],
            [resolution("s", "t"), retraction("v", "f")],
        ),
        spares="BRU02 BRU07",
    ),
    "the book and the practice": model(
        [speed(regime="prescribed"), speed("t", regime="practiced")],
        found("unresolved-divergence", diagnostic="unresolved-divergence"),
    ),
    "three readings do not diverge": model(
        [speed(regime="prescribed"), *(speed(name, regime="practiced") for name in "tu")],
        found("open-conflict"),
        spares="BRU08",
    ),
    "a status that is not accepted comes before any other fault": model(
        [speed(value=None, status="tentative"), speed("t", None, status="inferred")],
        found("inadmissible-status", actual="value: range, tentative"),
        accept="explicit,inferred",
    ),
    "a default has no evidence": model(
        [speed(status="defaulted")], found("missing-evidence"), accept="explicit,defaulted"
    ),
    "any reading's evidence will do": model(
        [speed(status="defaulted"), speed("t", status="inferred")],
        accept=["explicit", "defaulted"],
        spares="BRU09 BRU10",
    ),
    "an absence passes only where it is allowed": model(
        store(
            [
                speed(absence="not-applicable"),
                says("c", "boat:a:crew", absence="explicitly-absent"),
            ],
            base=[NEEDS],
        ),
        found("unaccepted-absence", slot="speed"),
    ),
    "an empty value": model([speed(value={}, precision="named")], found("no-selected-slot")),
    "zero is a value": model([speed(value=0)], spares="BRU12"),
    "one item of two": model(
        store([speed(), says("c", "boat:a:crew", "x, y")], base=[NEEDS]),
        found("too-few-items", items=1, requirement="at least 2", diagnostic="below-minimum-count"),
    ),
    "any precision will do for a name": model(
        [speed(precision="spread")], plugin=PLUGIN.replace("| range |", "| named |"), spares="BRU14"
    ),
    "an objective is in the slice": model(
        [speed()],
        found("unaddressed", node_id="objective:o", slot="goal"),
        plugin=PLUGIN.replace(
            "| `boat` | speed", "| `objective` | goal | named | no | x |\n| `boat` | speed"
        ),
    ),
    "too coarse": model(
        [speed(precision="number")], found("below-required-precision", step="number to range")
    ),
    "words are not a range": model(
        [speed(precision="spelled out")], found("below-required-precision")
    ),
    "unmapped captures block nothing": model(
        [
            *(speed(), capture("t", {"absence": "declined"}), capture("u", {"value": "prose"})),
            *(
                says("v", "boat:b:colour", 1),
                says("w", "boat::speed", 1),
                speed("x", 1, "at least 2"),
            ),
            capture("y", {"value": 1}),
            speed("z", supersedes="y"),
        ],
        *(found("unmapped-capture", capture_id=name) for name in "tuvwx"),
    ),
}
