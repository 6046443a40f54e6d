import json

import pytest

import pulse_rules

from ..builders import ROOT, SHARED, loop, needs_shared
from ..rules.compat.case import FACETS, chain
from ..rules.test_reference_loops import RUNS

EXAMPLES = ROOT / "examples" / "returns"


@pytest.mark.slow
def test_the_examples_give_both_verdicts(cli):
    def step(old, new):
        status, out, _ = cli(
            "compat", f"acme.ret@{old}", f"acme.ret@{new}", "--manifests", EXAMPLES
        )
        assert [line.split()[0] for line in out.splitlines()[1:9]] == FACETS
        return status, out

    status, out = step("1.9.0", "1.10.0")
    assert (status, out.splitlines()[-1]) == (0, "  it needs a minor version bump, and has one")
    status, out = step("1.10.0", "2.0.0")
    assert status == 1
    assert "needs a major version bump" in out
    assert "it breaks acme.ledger@1.0.0" in out
    assert pulse_rules.check(EXAMPLES).ok


def test_the_json_report(cli):
    sides = ("acme.returns@1.9.0", "acme.returns", "--manifests", EXAMPLES)
    report = json.loads(cli("compat", *sides, "--format", "json", "--explain")[1])
    [subject], [finding] = report["subjects"], report["findings"]
    assert (report["ok"], report["counts"]) == (False, {"connection-narrowed": 1})
    assert list(subject["tests"]) == FACETS
    summary = ("old_version", "version", "verdict", "bump", "least_version", "bumped_enough")
    assert [subject[key] for key in summary] == [
        "1.9.0",
        "2.0.0",
        "breaking",
        "major",
        "2.0.0",
        True,
    ]
    assert {
        "facet": "phases",
        "phase": "inspect",
        "field": "kind",
        "old": None,
        "new": "custom",
    } in (subject["changes"])
    [ledger] = subject["breaks"]
    assert (ledger["id"], ledger["findings"][0]["rule"]) == ("acme.ledger", "receiver-broken")
    assert (finding["test"], finding["location"]["line"]) == ("outputs", 23)
    assert "amount = 9" in json.dumps(finding["derivation"])


@pytest.mark.parametrize(
    ("fields", "version", "least", "enough"),
    [
        ({}, "1.9.9", "1.9.9", True),
        ({}, "1.9.8", "1.9.9", False),
        ({"description": "x"}, "1.9.9", "1.9.10", False),
        ({"description": "x"}, "1.9.10", "1.9.10", True),
        ({"description": "x"}, "1.10.0", "1.9.10", True),
        ({"latency": 1}, "1.9.10", "1.10.0", False),
        ({"latency": 1}, "2.0.0", "1.10.0", True),
        ({"calls": "auth.x"}, "1.10.0", "2.0.0", False),
        ({"calls": "auth.x"}, "9" * 30 + ".0.0", None, None),
    ],
)
def test_versions_are_held_to_the_bump_as_numbers(fields, version, least, enough):
    old = chain({"version": "1.9.9" if least else version})
    [subject] = pulse_rules.compat(old, chain({"version": version}, **fields)).subjects
    assert (subject.least_version, subject.bumped_enough) == (least, enough)


def test_a_bump_that_is_too_small_is_told(cli, folder):
    _, out, _ = cli("compat", folder("a.json", chain()), folder("b.json", chain(latency=1)))
    assert "it needs a minor version bump; call it 1.1.0 or later, not 1.0.0" in out


def test_a_file_may_be_both_sides_and_among_the_manifests(cli, folder):
    name = folder("a.json", chain())
    status, out, _ = cli("compat", name, name, "--manifests", ".")
    assert (status, out.count("no change")) == (0, 8)


@pytest.mark.slow
def test_an_undecided_change_ends_with_2_until_it_is_approved(cli, folder):
    sides = folder("a.json", chain(kappa="large")), folder("b.json", chain(kappa="huge"))
    status, out, _ = cli("compat", *sides)
    assert (status, cli("compat", *sides, "--strict")[0]) == (2, 2)
    assert not pulse_rules.compat(*sides).ok
    cli("compat", *sides, "--write-baseline", "approved.json")
    assert cli("compat", *sides, "--baseline", "approved.json")[0] == 0
    assert "undecided: whether acme.main@1.0.0 can replace 1.0.0 depends on effects" in out
    assert "safe" not in out


def test_an_old_registry_beside_the_new_one_is_not_taken_for_it(cli, folder):
    name = folder("loops/a.json", chain(emits="acme.v1.Note"))
    old = folder("loops/old.json", {"tokens": {"acme.v1.Note": {}}})
    folder("loops/new.json", {"tokens": {"acme.v1.Note": {"linearity": "affine"}}})
    status, out, _ = cli("compat", name, name, "--manifests", "loops", "--old-tokens", old)
    assert status == 1
    assert 'acme.v1.Note linearity "linear" → "affine"' in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("acme.main@3.0.0 acme.main --manifests .", "are acme.main@1.9.0, acme.main@1.10.0\n"),
        ("nobody@1.0.0 acme.main --manifests .", "the loops are acme.bad@1.0.0, acme.main@1.9.0"),
        ("acme@1.9.0 acme.main --manifests .", "matches several loops"),
        ("acme.twin acme.twin --manifests .", "two different contents"),
        ("acme.main@1.9.0 ten.json", "say where with --manifests"),
        ("nine.json twin1.json", "nine.json is acme.main, and twin1.json is acme.twin"),
        ("nine.json absent.json", "absent.json: cannot read this file"),
        ("nine.json sub/syntax.txt", "sub/syntax.txt:1:2"),
        ("nine.json ten.json --old-tokens absent.json", "absent.json: cannot read this file"),
        (". ten.json", "expected one loop"),
        ("nine.json", "give OLD and NEW"),
        ("nine.json sub/refused.txt", "T01 schema-violation"),
        ("sub/refused.txt nine.json", "T01 schema-violation"),
        ("bad.json bad.json", "T13 unknown-phase"),
    ],
)
def test_what_cannot_be_compared_gets_a_message_and_no_verdict(cli, folder, arguments, message):
    folder("ten.json", chain({"version": "1.10.0"}))
    folder("nine.json", chain({"version": "1.9.0"}))
    folder("twin1.json", chain({"name": "acme.twin"}))
    folder("twin2.json", chain({"name": "acme.twin"}, latency=1))
    folder("bad.json", loop("a:retrieve > x", "b >", name="acme.bad"))
    folder("sub/refused.txt", chain({"version": "new"}))
    folder("sub/syntax.txt", "{")
    status, out, err = cli("compat", *arguments.split())
    assert (status, out) == (2, "")
    assert message in err


def test_python_is_told_why_there_is_no_verdict():
    with pytest.raises(pulse_rules.ManifestError) as caught:
        pulse_rules.compat(chain(), loop("a:retrieve > x", "b >"))
    assert [finding.location.path for finding in caught.value.findings] == ["<new document 1>"]


def test_an_unreadable_neighbour_does_not_stop_the_comparison(cli, folder):
    name = folder("a.json", chain())
    status, out, _ = cli("compat", name, name, "--manifests", folder("b.json", "{"))
    assert status == 2
    assert "syntax-error" in out
    assert "safe: " in out


def test_a_faulty_registry_leaves_linearity_open():
    report = pulse_rules.compat(chain(), chain(), tokens={"tokens": {"bad": {}}})
    [subject] = report.subjects
    assert (subject.tests["linearity"], subject.verdict) == ("pending", "undecided")


def test_users_text_stays_text(cli, folder):
    hostile = chain(
        {"cadence": {"type": "manual", "params": {"\x1b[2J": "'; --\n"}}}, source="\x1b[0m"
    )
    status, out, _ = cli("compat", folder("a.json", hostile), folder("b.json", chain()))
    assert status == 1
    assert "\x1b" not in out


@needs_shared
@pytest.mark.parametrize("name", RUNS)
def test_our_upgrade_replaces_each_published_loop(name):
    published = SHARED / "public" / "manifests" / f"{name}.json"
    report = pulse_rules.compat(
        published, ROOT / "manifests" / f"{name}.json", manifests=ROOT / "manifests"
    )
    [subject] = report.subjects
    assert (subject.verdict, subject.bumped_enough, report.findings) == ("safe", True, ())
    assert subject.breaks == ()
    assert "only `from` counts" in subject.reasons["inputs"]
