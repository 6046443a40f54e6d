"""`compat --against`, in real repositories."""

import json
import os

import pytest

import pulse_rules

from ..builders import AFFINE, git, loop, nests, send, without
from ..rules.compat.case import chain

NOTE = "acme.v1.Note"
BREAKING = {"calls": "auth.x"}


def named(name, version="1.0.0", **fields):
    return chain({"name": f"acme.{name}", "version": version}, **fields)


def verdicts(*paths, ref="HEAD", **options):
    report = pulse_rules.compat_against(ref, *paths, **options)
    return sorted((each.id, each.verdict) for each in report.subjects)


def test_each_loop_meets_its_earlier_self(commit, folder, cli, engine):
    commit({f"loops/{name}.json": named(name) for name in ("same", "safe", "worse", "gone")})
    os.remove("loops/gone.json")
    folder("loops/safe.json", named("safe", "1.1.0", latency=1))
    folder("loops/worse.json", named("worse", **BREAKING))
    commit({"loops/fresh.json": named("fresh"), "loops/package.json": {}})
    status, out, _ = cli("compat", "--against", "HEAD~1", "loops", "--engine", engine)
    assert status == 1
    assert "--> HEAD~1:loops/gone.json:3:14" in out
    assert out.splitlines()[-7:] == [
        "new: acme.fresh@1.0.0 has no earlier version",
        "safe: acme.safe@1.1.0 can replace 1.0.0",
        "  it needs a minor version bump, and has one",
        "breaking: acme.worse@1.0.0 cannot replace 1.0.0, because of effects",
        "  it needs a major version bump; call it 2.0.0 or later, not 1.0.0",
        "deleted: acme.gone@1.0.0 is gone",
        "not ok: 5 loops, 1 breaking, 1 deleted, 1 new, 1 safe, 1 unchanged",
    ]
    assert cli("compat", "--against", "HEAD", "loops")[:2] == (0, "ok: 4 loops, 4 unchanged\n")


def test_a_new_loop_is_no_break_and_no_pass(commit, folder, cli):
    commit({})
    status, out, _ = cli("compat", "--against", "HEAD", folder("a.json", chain()), "--format=json")
    assert status == 0
    assert set(json.loads(out)["subjects"][0]["tests"].values()) == {"skipped"}


@pytest.mark.parametrize("path", [".", "new", "new/b c.yaml", "new/*.yaml", "**/*.yaml"])
@pytest.mark.parametrize(("fields", "verdict"), [({}, "safe"), (BREAKING, "breaking")])
def test_a_renamed_file_is_the_same_loop(commit, folder, path, fields, verdict):
    commit({"old/é.json": named("a")})
    os.mkdir("new")
    git("mv", "old/é.json", "new/b c.yaml")
    folder("new/b c.yaml", named("a", **fields))
    assert verdicts(path) == [("acme.a", verdict)]


def test_a_copy_elsewhere_is_not_an_earlier_self(commit, folder):
    commit({"fixtures/a.json": named("a")})
    assert verdicts(folder("loops/a.json", named("a", **BREAKING))) == [("acme.a", "new")]


def test_a_new_version_in_a_file_of_its_own_follows_the_old(commit, folder):
    commit({"v1.json": named("a")})
    assert verdicts(folder("v2.json", named("a", "2.0.0", **BREAKING))) == [("acme.a", "breaking")]


@pytest.mark.parametrize(("link", "target"), [("loops", "v{}"), ("loops/a.json", "../v{}/a.json")])
def test_links_are_followed_as_they_were(commit, link, target):
    os.makedirs(os.path.dirname(link) or ".", exist_ok=True)
    os.symlink(target.format(1), link)
    commit({"v1/a.json": named("a"), "v2/a.json": named("a", **BREAKING)})
    os.remove(link)
    assert verdicts("loops") == [("acme.a", "deleted")]
    os.symlink(target.format(2), link)
    assert verdicts("loops") == [("acme.a", "breaking")]


def test_a_renamed_registry_is_the_same_registry(commit, folder):
    commit({"loops/a.json": named("a", emits=NOTE), "old.json": {"tokens": {NOTE: {}}}})
    os.remove("old.json")
    folder("new.json", {"tokens": {NOTE: {"linearity": "affine"}}})
    assert verdicts("loops", tokens="new.json") == [("acme.a", "breaking")]


def test_deleting_an_invalid_manifest_is_a_warning(commit):
    commit({"a.json": named("a", "x")})
    os.remove("a.json")
    report = pulse_rules.compat_against("HEAD", ".")
    assert (report.ok, report.counts) == (True, {"earlier-version-unusable": 1})


@pytest.mark.parametrize("path", ["loops", "loops/sub/a.json", "loops/*/a.*", "**/a.json", "."])
def test_a_deleted_path_is_a_deleted_loop(commit, path):
    hidden = {f"loops/{part}/a.json": named("hidden") for part in (".cache", "node_modules")}
    commit({"loops/sub/a.json": named("a"), **hidden})
    git("rm", "-r", "loops")
    assert verdicts(path) == [("acme.a", "deleted")]


def test_a_deletion_breaks_those_that_name_the_loop(commit, engine):
    cadence = {"type": "cross_loop_signal", "params": {"from_loop": "acme.main"}}
    others = {
        "other": {},
        "sender": {"connections": [send("a", AFFINE, "acme.main")]},
        "outer": {"nesting": nests("acme.main")},
        "inner": {"nesting": nests(parent="acme.main")},
        "watcher": {"cadence": cadence},
        "bystander": {},
    }
    files = {f"{name}.json": loop(name=f"acme.{name}", **each) for name, each in others.items()}
    files["listener.json"] = named("listener", source="loop:acme.main")
    gone = {
        f"v{n}.json": loop(version=f"{n}.0.0", connections=[send("a", AFFINE)]) for n in (9, 10)
    }
    commit(files | gone)
    git("rm", *gone)
    report = pulse_rules.compat_against("HEAD", ".", engine=engine)
    deleted = report.subjects[-1]
    assert (deleted.version, deleted.tests["phases"]) == ("10.0.0", "fail")
    assert report.counts == {"loop-deleted": 1}
    assert {each.id[5:] for each in deleted.breaks} == {*others, "listener"} - {"bystander"}


def test_what_is_not_compared_says_why(commit, folder):
    unwired = {"closure": {"from_phase": "nowhere", "to_phase": "a"}}
    before = {"mended": named("mended") | unwired, "spoilt": named("spoilt")}
    before |= {"gone": named("gone"), "refused": named("refused", "x"), "kept": named("kept")}
    commit({f"{name}.json": manifest for name, manifest in before.items()})
    git("rm", "gone.json", "refused.json")
    folder("mended.json", named("mended", **BREAKING))
    folder("spoilt.json", named("spoilt", **BREAKING) | unwired)
    folder("fresh.json", named("fresh"))
    folder("stillborn.json", named("stillborn") | unwired)
    folder("invalid.json", named("invalid", "x"))
    report = pulse_rules.compat_against("HEAD", ".")
    assert {
        each.id[5:]: (each.verdict, each.bump, each.reasons.get("effects"))
        for each in report.subjects
    } == {
        "kept": ("safe", "none", None),
        "fresh": ("new", None, "the loop is new"),
        "gone": ("deleted", None, "the loop was deleted"),
        "mended": ("unchecked", None, "the earlier version fails T01 or T13"),
        "refused": ("unchecked", None, "the earlier version fails T01 or T13"),
        **dict.fromkeys(
            ("spoilt", "stillborn", "invalid"), ("unchecked", None, "the manifest fails T01 or T13")
        ),
    }
    assert report.counts == {
        "earlier-version-unusable": 2,
        "loop-deleted": 1,
        "schema-violation": 1,
        "unknown-phase": 2,
    }


def test_each_deleted_loop_is_reported_once_at_its_highest_version(commit):
    outer = loop(name="acme.outer", nesting=nests("acme.a"))
    gone = {"a1.json": named("a"), "a2.json": named("a", "2.0.0"), "a3.json": named("a", "2.0.0")}
    gone |= {"b.json": named("b", "3.0.0"), "c.json": named("c")}
    commit(gone | {"outer.json": outer})
    git("rm", *gone)
    report = pulse_rules.compat_against("HEAD", ".")
    assert [
        (each.id, each.version, [other.id for other in each.breaks])
        for each in report.subjects
        if each.verdict == "deleted"
    ] == [("acme.a", "2.0.0", ["acme.outer"]), ("acme.b", "3.0.0", []), ("acme.c", "1.0.0", [])]


@pytest.mark.slow
def test_a_neighbour_that_changes_in_step_is_not_broken(commit, folder):
    commit(
        {"a.json": loop(connections=[send("a", AFFINE)]), "b.json": named("other", takes=AFFINE)}
    )
    folder("a.json", loop())
    assert pulse_rules.compat_against("HEAD", ".").subjects[0].breaks[0].id == "acme.other"
    folder("b.json", named("other", "0.9.0"))
    assert pulse_rules.compat_against("HEAD", ".").subjects[0].breaks == ()


def test_with_several_versions_each_follows_the_one_before(commit, folder):
    commit({f"{each}.json": named("a", each) for each in ("1.9.0", "1.10.0", "2.0.0")})
    os.remove("1.9.0.json")
    for each in ("1.10.1", "10.0.0"):
        folder(f"{each}.json", named("a", each))
    report = pulse_rules.compat_against("HEAD", ".")
    assert {each.version: each.old_version for each in report.subjects} == {
        "1.10.0": "1.10.0",
        "1.10.1": "1.10.0",
        "2.0.0": "2.0.0",
        "10.0.0": "2.0.0",
    }


@pytest.mark.parametrize("place", ["loops", "elsewhere"])
def test_registries_and_their_schemas_are_read_as_they_were(commit, folder, place):
    registry = {"tokens": {NOTE: {"payload_schema": "../schemas/note.json"}}}
    commit(
        {
            "loops/a.json": named("a", emits=NOTE),
            f"{place}/tokens.json": registry,
            "schemas/note.json": {"properties": {"text": {"type": "string"}}},
        }
    )
    options = {"tokens": f"{place}/tokens.json"} if place == "elsewhere" else {}
    assert verdicts("loops", **options) == [("acme.a", "safe")]
    folder("schemas/note.json", {"properties": {"text": {"type": "number"}}})
    counts = pulse_rules.compat_against("HEAD", "loops", **options).counts
    assert counts == {"payload-changed": 1, "version-not-bumped": 1}


@pytest.mark.slow
def test_paths_may_be_relative_linked_or_far_away(commit, folder, tmp_path, monkeypatch):
    commit({"real/a.json": named("a"), "sub/keep": ""})
    folder("real/a.json", named("a", **BREAKING))
    os.symlink("../real", "sub/link")
    monkeypatch.chdir("sub")
    assert verdicts("../real") == verdicts(".") == [("acme.a", "breaking")]
    monkeypatch.chdir(tmp_path.parent)
    assert verdicts(tmp_path / "real") == [("acme.a", "breaking")]


@pytest.mark.parametrize(
    ("name", "contents", "rule"),
    [
        ("a.json", "{", "syntax-error"),
        ("renamed.json", "{", "syntax-error"),
        ("a.json", named("a", "x"), "schema-violation"),
        ("a.json", without(named("a"), "loop_id"), "schema-violation"),
    ],
)
def test_a_faulty_manifest_is_not_a_deleted_one(commit, folder, cli, name, contents, rule):
    commit({"a.json": named("a"), "b.json": named("b")})
    os.remove("a.json")
    folder(name, contents)
    status, out, _ = cli("compat", "--against", "HEAD", ".", "--format", "json")
    report = json.loads(out)
    assert (status, report["counts"]) == (2, {rule: 1})
    assert [each["id"] for each in report["subjects"] if each["verdict"] == "safe"] == ["acme.b"]


@pytest.mark.parametrize(
    ("contents", "rule"), [("{", "syntax-error"), (named("a", "x"), "earlier-version-unusable")]
)
def test_mending_a_faulty_manifest_is_only_a_warning(commit, folder, cli, contents, rule):
    commit({"a.json": contents})
    status, out, _ = cli("compat", "--against", "HEAD", folder("a.json", named("a")))
    assert status == 0
    assert f" {rule}]" in out
    assert "safe" not in out


@pytest.mark.parametrize(
    "ref", ["nowhere", "--output=x", "HEAD:a.json", "", "HEAD..HEAD", "0" * 40]
)
def test_an_unknown_ref_is_named(commit, cli, ref):
    commit({"a.json": named("a")})
    status, out, err = cli("compat", f"--against={ref}", ".")
    assert (status, out) == (2, "")
    assert f"git knows no commit `{ref}`" in err


def test_a_path_that_never_existed_is_a_mistake(commit, cli):
    commit({"a.json": named("a"), "empty/package.json": {}})
    status, out, _ = cli("compat", "--against", "HEAD", "absent")
    assert (status, "cannot read this file" in out) == (2, True)
    assert "nothing to check" in cli("compat", "--against", "HEAD", "empty")[2]


def test_git_and_a_repository_are_needed(folder, cli, monkeypatch, tmp_path):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    arguments = ("compat", "--against", "HEAD", folder("a.json", chain()))
    assert "cannot find the git repository of a.json" in cli(*arguments)[2]
    monkeypatch.setenv("PATH", "")
    assert "cannot run git" in cli(*arguments)[2]


@pytest.fixture
def clone(commit, tmp_path_factory, monkeypatch):
    """Call it to work in a clone. `old` is one commit behind, and differs in `loops/a.json`."""
    commit({"loops/a.json": named("a", "0.9.0", **BREAKING), "far/b.json": named("b")})
    git("branch", "old")
    commit({"loops/a.json": named("a")})
    origin, copy = os.getcwd(), tmp_path_factory.mktemp("clone")

    def run(*options):
        git("clone", *options, f"file://{origin}", str(copy))
        monkeypatch.chdir(copy)

    return run


def test_colour_that_is_always_on_changes_nothing(commit, folder):
    commit({"elsewhere/a.json": named("a")})
    git("config", "color.ui", "always")
    folder("loops/a.json", named("a", "1.1.0", **BREAKING))
    assert verdicts("loops") == [("acme.a", "breaking")]


def test_what_a_sparse_checkout_leaves_out_is_not_deleted(clone):
    clone("--sparse")
    git("sparse-checkout", "set", "loops")
    assert verdicts(".", ref="origin/old") == [("acme.a", "safe")]


def test_a_worktree_is_compared_with_its_own_history(clone, tmp_path_factory, monkeypatch):
    clone()
    git("worktree", "add", "--detach", str(tree := tmp_path_factory.mktemp("tree")), "origin/old")
    monkeypatch.chdir(tree)
    assert verdicts("loops", ref="origin/HEAD") == [("acme.a", "breaking")]


@pytest.mark.parametrize("ref", ["origin/old", "old", "HEAD~1"])
def test_a_shallow_clone_is_told_the_command_that_fetches_the_commit(clone, cli, ref):
    clone("--depth=1")
    status, _, error = cli("compat", "--against", ref, "loops")
    assert status == 2
    git(*error.partition("run: git ")[2].split())
    assert verdicts("loops", ref=ref) == [("acme.a", "safe")]
