"""Finding and reading the configuration, and the files that it names."""

import pytest

import pulse_rules

from ..builders import LINEAR, ROOT, loop, phase, send
from .samples import leaky, log, lonely, report_of, slow, statuses

HOUSE = '@error(message: "no")\nrefused(L, V) :- loop(L, V, _, _, _).\n'
VENDOR = {"tokens": {"acme.v1.Note": {"linearity": "unrestricted"}}}
NOTED = loop(phase("a:retrieve > b", emits="acme.v1.Note"), "b > a")


@pytest.mark.parametrize(
    ("name", "header"),
    [
        ("pulse-rules.toml", ""),
        ("pulse-rules.toml", "[tool.pulse-rules]\n"),
        ("pyproject.toml", '[project]\nname = "x"\n[tool.pulse-rules]\n'),
        ("pyproject.toml", '[tool."pulse-rules"]\n'),
        ("pyproject.toml", "[tool]\npulse-rules."),
    ],
)
def test_the_paths_come_from_either_file(folder, cli, name, header):
    folder("loops/a.json", leaky())
    folder("fixtures/broken.json", "{")
    folder(name, header + 'paths = ["loops"]\n')
    status, report = report_of(cli, "check")
    assert (status, report["counts"]) == (1, {"linear-token-lost": 1})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["pulse-rules.toml", "pyproject.toml"])
def test_it_is_read_as_windows_saves_it(folder, cli, encoding, name):
    folder("a.json", leaky())
    folder(name, '[tool.pulse-rules]\r\ndisable = ["T16"]\r\n'.encode(encoding))
    assert cli("check", "a.json")[0] == 0


def test_it_is_found_from_a_subfolder_and_its_paths_start_at_its_own(folder, cli, monkeypatch):
    folder("loops/a.json", leaky())
    folder("loops/pyproject.toml", "[project\nthis is not ours")
    folder("pulse-rules.toml", 'paths = "loops"')
    monkeypatch.chdir("loops")
    assert report_of(cli, "check")[1]["subjects"][0]["path"] == "a.json"


def test_the_search_stops_at_the_root_of_a_repository(folder, cli, monkeypatch):
    folder("pulse-rules.toml", 'disable = ["T16"]')
    folder("inner/.git", "")
    folder("inner/a.json", leaky())
    monkeypatch.chdir("inner")
    assert cli("check", "a.json")[0] == 1
    assert cli("check", "a.json", "--config", "../pulse-rules.toml")[0] == 0


def test_it_can_be_left_out_and_python_looks_for_none(folder, cli):
    folder("a.json", leaky())
    folder("pulse-rules.toml", 'disable = ["T16"]')
    assert cli("check", "a.json", "--no-config")[0] == 1
    assert cli("check", "a.json", "--no-config", "--config", "pulse-rules.toml")[0] == 2
    assert not pulse_rules.check("a.json").ok
    assert pulse_rules.check("a.json", config="pulse-rules.toml").ok


def test_with_no_paths_its_own_folder_is_checked(folder, cli):
    folder("a.json", leaky())
    assert (cli("check")[0], cli("check", "--all")[0]) == (2, 1)
    folder("pulse-rules.toml", "")
    assert cli("check")[0] == 1


def test_one_file_is_checked_among_the_configured_ones(folder, cli):
    sender = loop(phase("a:retrieve > b", emits=LINEAR), "b > a", name="acme.sender")
    folder("loops/sender.json", sender | {"connections": [send("a", LINEAR, "acme.main")]})
    folder("loops/taker.json", loop("a:retrieve > b", phase("b > a", takes=LINEAR)))
    assert cli("check", "loops/taker.json")[0] == 1
    folder("pulse-rules.toml", 'paths = ["loops"]')
    status, report = report_of(cli, "check", "loops/taker.json")
    assert (status, statuses(report, "T18")) == (0, {"acme.main": "pass"})


@pytest.mark.slow
def test_tokens_and_rules_reach_every_command(folder, cli):
    folder("loops/a.json", NOTED)
    folder("vendor.json", VENDOR)
    folder("house/a.dl", HOUSE)
    folder("pulse-rules.toml", 'paths = ["loops"]\ntokens = ["vendor.json"]\nrules = ["house"]')
    assert report_of(cli, "check")[1]["counts"] == {"refused": 1}
    assert "refused" in cli("rules")[1]
    assert "unrestricted" in cli("sql", "select linearity from token where token like 'acme%'")[1]
    assert "acme.main" in cli("query", "refused(L, V)")[1]
    assert "session type: a · b" in cli("derive", "acme.main")[1]
    assert cli("load", "loops", "--db", "facts.duckdb")[0] == 0
    assert "acme.main" in cli("sql", "from refused", "--db", "facts.duckdb")[1]


def test_audit_and_compat_take_their_loops_from_it(folder, cli, commit):
    commit({"loops/a.json": slow(10), "pulse-rules.toml": 'paths = ["loops"]'})
    assert report_of(cli, "audit", folder("a.jsonl", log("t")))[1]["counts"] == {"illegal-step": 1}
    folder("loops/a.json", slow(20))
    counts = report_of(cli, "compat", "--against", "HEAD")[1]["counts"]
    assert counts == {"refinement-loosened": 1, "version-not-bumped": 1}


def test_strict_and_another_schema(folder, cli):
    folder("a.json", lonely())
    folder("pulse-rules.toml", "strict = true")
    assert (cli("check")[0], cli("check", "--no-strict")[0]) == (1, 0)
    folder("own/schema.json", {"required": ["owner"]})
    folder("pulse-rules.toml", 'schema-path = "own/schema.json"')
    assert statuses(report_of(cli, "check", "a.json")[1], "T01") == {"acme.main": "fail"}


def test_it_speaks_for_one_pack(folder, cli):
    samples = ROOT / "examples/packs"
    text = f"pack = 'brunch'\npaths = ['{samples / 'ferry.md'}', '{samples / 'ferry.json'}']\n"
    folder("pulse-rules.toml", text + "select = ['BRU01']\n[options]\naccept = ['explicit']")
    status, report = report_of(cli, "check", "--config", "pulse-rules.toml")
    assert (status, report["pack"]) == (0, "brunch")
    assert (
        cli("check", "--config", "pulse-rules.toml", "--pack", "pulse", folder("a.json", leaky()))[
            0
        ]
        == 1
    )


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ('# paths\npath = ["a"]', "2:1", "rename it to `paths`"),
        ("schema_path = 'a'", "1:1", "rename it to `schema-path`"),
        ('strict = "true"', "1:11", "remove the quotes"),
        ("paths = [\n  'a',\n  3,\n]", "1:1", "`paths[1]` must be text"),
        ('disable = [\n  "T16", # T61\n  "T61",\n]', "3:4", "no rule or test `T61`"),
        ("select = ['linear-token-lots']", "1:12", "did you mean `linear-token-lost`"),
        ("[severity]\nT16 = 'error'\nT17 = 'off'", "3:8", 'one of "error", "warning"'),
        ("[severity]\nsyntax-error = 'warning'", "2:1", "no rule or test"),
        ("[[ignore]]\npath = 'a'\nreason = 'b'\n\n[[ignore]]\npath = 'c'", "5:3", "add reason ="),
        ("[[ignore]]\npath = 'a'\nreason = ' '", "3:", "`ignore[0].reason` cannot be"),
        ("[[ignore]]\npath = 'a'\nreason = 'b'\nrule = 'T16'", "4:1", "rename it to `rules`"),
        ("[[ignore]]\npath = 'a\\'\nreason = 'b'", "2:", "as in .gitignore"),
        ("[ignore]\npath = 'a'\nreason = 'b'", "1:2", "double brackets"),
        ("version = 2", "1:1", "write one of 1"),
        ("strict = true\nstrict = false", "2:", "this is not TOML"),
        ("paths = [", "1:10", "this is not TOML"),
        ("[tool.pulse_rules]", "1:7", "rename it to `pulse-rules`"),
    ],
)
def test_a_mistake_is_an_error_at_its_line(folder, cli, text, place, words):
    folder("pulse-rules.toml", text)
    status, output, error = cli("check", folder("a.json", loop()))
    assert (status, output) == (2, "")
    assert f"pulse-rules.toml:{place}" in error
    assert words in error


def test_a_file_that_is_named_must_be_a_configuration(folder, cli):
    folder("a.json", loop())
    assert "cannot read" in cli("check", "a.json", "--config", "gone.toml")[2]
    assert "no [tool" in cli("check", "a.json", "--config", folder("pyproject.toml", "a = 1"))[2]
    assert "64 levels" in cli("check", "--config", folder("b.toml", "a = " + "[" * 5000))[2]
