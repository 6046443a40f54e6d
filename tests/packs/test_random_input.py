"""Seeded random input, checked in one run and held to tests/packs/naive.py."""

import json
from random import Random

import pytest

import pulse_rules

from . import brunch_cases, naive
from . import dialogica_cases as dlg
from . import mnemoverse_cases as mne
from .case import as_lines

pytestmark = pytest.mark.slow

KEYS, ROLES = "abcde", ["participant", "assistant", "moderator", "facilitator", "witness"]


def some_calls(random, length):
    for _ in range(length):
        sender, listed = random.choice(KEYS), " ".join(random.sample(KEYS, random.randint(1, 3)))
        fields = {"loop_id": random.choice([dlg.LOOP] * 4 + [dlg.OTHER])}
        fields["roles"] = {key: random.choice(ROLES) for key in KEYS if random.random() < 0.2}
        if random.random() < 0.2:
            fields["pulse_n"] = random.randrange(0, length * 10, 5)
        signed = {"moderator_sig": dlg.SIGNATURE} if random.random() < 0.5 else {}
        delta = " ".join(random.choices(KEYS, k=random.randint(0, 2)))
        yield random.choice(
            [
                dlg.start(listed, sender, **fields),
                dlg.turn(sender, listed, turn_id=f"t{random.randrange(99)}", **signed, **fields),
                dlg.turn(sender, listed, role=random.choice(ROLES), **fields),
                *[dlg.change(delta, listed, sender, **fields)] * 2,
                dlg.give(random.choice(KEYS), random.choice(ROLES), sender, listed, **fields),
            ]
        )


def some_messages(random, length):
    yield from (mne.request(budgets={"tokens_max": 40}), mne.stream())
    seq = ts = 0
    for _ in range(length):
        seq, ts = seq + 1, ts + random.choice([10, 89, 89, 90])
        sent = random.randint(0, seq) if random.random() < 0.15 else seq
        owner = {"request_id": random.choice("rrrrrq")} if random.random() < 0.3 else {}
        choices = {
            60: mne.chunk(sent, ts, random.randint(0, 4), random.choice("s" * 20 + "t"), **owner),
            6: mne.signal("ack", random.randint(0, seq + 10)),
            4: mne.signal(random.choice(["pause", "resume", "resume"])),
            3: mne.budget(tokens_max=random.randint(10, 50)),
            2: mne.reply(random.randint(0, 30), 10),
            0.5: mne.stream(random.choice("st")),
            0.6: mne.request(request_id=random.choice("rq")),
        }
        yield random.choices(list(choices.values()), list(choices))[0]


def findings_by_file(pack, files, folder, engine, **settings):
    paths = [folder(f"{name}", text) for name, text in files.items()]
    report = pulse_rules.check(*paths, pack=pack, engine=engine, max_findings=0, **settings)
    return {s.id: [f for f in report.findings if f.subject == s.id] for s in report.subjects}


@pytest.mark.parametrize(("engine", "count"), [("duckdb", 150), ("pydatalog", 4)])
def test_dialogica(folder, engine, count):
    logs = {f"{n}.jsonl": list(dlg.numbered(some_calls(Random(n), 25))) for n in range(count)}
    files = {name: as_lines(calls) for name, calls in logs.items()}
    found = findings_by_file("dialogica", files, folder, engine)
    for name, calls in logs.items():
        assert {(f.location.line, f.test) for f in found[name]} == set(naive.dialogica(calls)), name
    assert len({each.test for its in found.values() for each in its}) == 9


@pytest.mark.parametrize(("engine", "count"), [("duckdb", 60), ("pydatalog", 2)])
def test_mnemoverse(folder, engine, count):
    traces = {f"{n}.jsonl": list(some_messages(Random(n), 90)) for n in range(count)}
    files = {name: as_lines(lines) for name, lines in traces.items()}
    found = findings_by_file("mnemoverse", files, folder, engine)
    for name, lines in traces.items():
        ours = {(f.location.line, f.test): f.witness.get("in_flight") for f in found[name]}
        assert ours == {(line, test): flying for line, test, flying in naive.mnemoverse(lines)}, (
            name
        )
    assert len({each.test for its in found.values() for each in its}) >= 6


def some_captures(random):
    for number in range(24):
        slot = f"boat:{random.randrange(10)}:{random.choice(['speed', 'crew'])}"
        replaced = {"supersedes": f"c{number - 1}"} if number and random.random() < 0.2 else {}
        yield brunch_cases.says(
            f"c{number}",
            slot,
            random.choice([5, 5, 5, 5, "", ["x", "y"]]),
            random.choice(["range"] * 4 + ["number", "spread", "spelled out"]),
            random.choice([None, None, "prescribed", "practiced"]),
            random.choice([None] * 6 + ["deferred", "not-applicable"]),
            status=random.choice(["explicit"] * 3 + ["inferred", "defaulted"]),
            **replaced,
        )


@pytest.mark.parametrize(("engine", "count"), [("duckdb", 60), ("pydatalog", 3)])
def test_brunch(folder, engine, count):
    stores = {f"{n}.json": list(some_captures(Random(n))) for n in range(count)}
    files = {name: json.dumps(brunch_cases.store(its, base=())) for name, its in stores.items()}
    files["plugin.md"] = brunch_cases.PLUGIN.replace("at least 1 |", "named |")
    accepted, rows = ["explicit", "defaulted"], {"speed": ("range", False), "crew": (2, True)}
    found = findings_by_file("brunch", files, folder, engine, options={"accept": accepted})
    for name, captures in stores.items():
        gaps = (each for each in found[name] if "slot" in each.witness)
        ours = {
            (f.witness["node_id"].removeprefix("boat:"), f.witness["slot"], f.test) for f in gaps
        }
        assert ours == set(naive.brunch(captures, rows, accepted)), name
    assert len({each.test for its in found.values() for each in its}) >= 8
