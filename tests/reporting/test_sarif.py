import json

import pytest

from ..analysis.samples import leaky
from ..builders import LINEAR, loop, phase
from .samples import AUDIT, COMPAT, FAILING, TRIAGE


@pytest.fixture
def sarif(cli):
    def run(*arguments):
        log = json.loads(cli(*arguments, "--format", "sarif")[1])
        assert log["version"] == "2.1.0"
        [run] = log["runs"]
        rules = run["tool"]["driver"]["rules"]
        assert all(rules[each["ruleIndex"]]["id"] == each["ruleId"] for each in run["results"])
        return run

    return run


def stops(result, flow=0):
    [thread] = result["codeFlows"][flow]["threadFlows"]
    places = (each["location"] for each in thread["locations"])
    return [(p["message"]["text"], p["physicalLocation"]["region"]["startLine"]) for p in places]


def physical(result):
    return result["locations"][0]["physicalLocation"]


def test_the_run_is_a_code_flow_through_the_phases(sarif):
    run = sarif("check", TRIAGE, "--explain")
    [result] = run["results"]
    assert stops(result) == [("fetch", 8), ("sort", 12), ("shortcut", 18), ("assign", 20)]
    assert any(text.startswith("emits(") and line == 9 for text, line in stops(result, 1))
    [rule] = run["tool"]["driver"]["rules"]
    assert rule["fullDescription"]["text"].startswith("A linear token stands for work")


def test_an_audits_flow_goes_through_its_events(sarif):
    result = next(each for each in sarif(*AUDIT)["results"] if each["ruleId"] == "illegal-step")
    assert stops(result) == [("retrieve_ctx", 11), ("act_store", 12)]
    assert result["relatedLocations"][0]["message"]["text"] == "the step is from here"


def test_a_run_of_the_old_version_goes_through_the_old_file(sarif):
    [result] = sarif(*COMPAT)["results"]
    [thread] = result["codeFlows"][0]["threadFlows"]
    places = (each["location"]["physicalLocation"] for each in thread["locations"])
    assert {each["artifactLocation"]["uri"].rpartition("/")[2] for each in places} == {
        "returns-1.10.0.pulse.json"
    }


def test_columns_are_in_the_unit_that_the_log_declares(folder, sarif):
    text = json.dumps({"description": "😀😀", **leaky()}, ensure_ascii=False)
    run = sarif("check", folder("a.json", b"\xef\xbb\xbf" + text.encode()))
    region = physical(run["results"][0])["region"]
    assert run["columnKind"] == "unicodeCodePoints"
    assert text[region["startColumn"] - 1 : region["endColumn"] - 1] == f'"{LINEAR}"'


def test_paths_are_uris_from_the_current_folder(folder, sarif, tmp_path):
    folder("a b/é#1:.json", leaky())
    for given in ("./a b", tmp_path / "a b"):
        assert physical(sarif("check", given)["results"][0])["artifactLocation"] == {
            "uri": "a%20b/%C3%A9%231%3A.json",
            "uriBaseId": "%SRCROOT%",
        }
    outside = physical(sarif("check", TRIAGE)["results"][0])["artifactLocation"]
    assert outside == {"uri": TRIAGE.resolve().as_uri()}


def test_a_message_has_no_placeholder_or_link(folder, sarif):
    manifest = loop(**{"{0} [a](b)": 1})
    results = sarif("check", folder("a.json", manifest))["results"]
    assert r"{{0}} \[a\](b)" in results[0]["message"]["text"]


def test_suppressions_and_baseline_states_are_on_every_result_or_none(folder, cli, sarif):
    folder("a.json", leaky("acme.a"))
    assert not {"suppressions", "baselineState"} & sarif("check", ".")["results"][0].keys()
    cli("check", ".", "--write-baseline", "base.json")
    folder("b.json", leaky("acme.b"))
    results = sarif("check", ".", "--baseline", "base.json")["results"]
    assert [(each["baselineState"], each["suppressions"]) for each in results] == [
        ("new", []),
        ("unchanged", [{"kind": "external", "justification": "in the baseline"}]),
    ]


def test_only_unreadable_input_makes_the_run_unsuccessful(folder, sarif):
    assert sarif("check", folder("a.json", loop(phase("a"))))["invocations"][0][
        "executionSuccessful"
    ]
    assert not sarif("check", "gone.json")["invocations"][0]["executionSuccessful"]
    assert sarif("check", folder("a.json", loop()))["results"] == []


def test_a_packs_conclusions_are_carried(sarif):
    assert sarif(*FAILING["brunch"])["properties"]["subjects"][0]["complete"] is False
