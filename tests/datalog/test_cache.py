import pickle
import random
from itertools import count

import pytest

from pulse_rules.analysis import rulebook
from pulse_rules.datalog.cache import cached
from pulse_rules.datalog.flattening import Flattener
from pulse_rules.packs import registry
from pulse_rules.packs.registry import pack_names

from ..builders import ROOT
from .support import program

pytestmark = pytest.mark.slow

RULES = '@visit(X) p(X, 1, 1.0, true, "é") :- q(X), N = count : { q(_) }, !q(N + 1). q(1).'


@pytest.fixture
def build(tmp_path):
    """Returns the number of the build whose result the cache gave."""
    (tmp_path / "a.dl").write_text("p(1).")
    builds, inputs = count(1), {"a.dl": tmp_path / "a.dl"}
    return lambda: cached(tmp_path / "cache", inputs, lambda: next(builds), Flattener())


def test_an_entry_is_reused_until_a_source_changes(build, tmp_path):
    assert [build(), build()] == [1, 1]
    (tmp_path / "a.dl").write_text("p(2).")
    assert build() == 2


@pytest.mark.parametrize("pack", pack_names())
def test_a_rulebook_comes_back_as_it_was(pack):
    flattener = Flattener(rulebook.Rulebook, rulebook.FindingKind)
    original = registry.load_rulebook(pack)
    rebuilt = flattener.rebuild(flattener.flatten(original))
    assert rebuilt == original
    assert repr(rebuilt.program.strata) == repr(original.program.strata)


def test_no_truncation_and_no_changed_byte_is_believed(tmp_path):
    original = program(RULES)

    def read(build):
        return cached(tmp_path, {}, build, Flattener())

    read(lambda: original)
    [entry] = tmp_path.iterdir()
    whole = entry.read_bytes()
    assert repr(read(lambda: None)) == repr(original)
    for index, byte in enumerate(whole):
        for damaged in (whole[:index], whole[:index] + bytes([byte ^ 1]) + whole[index + 1 :]):
            entry.write_bytes(damaged)
            assert read(lambda: "built again") == "built again"


def test_a_damaged_cache_changes_no_report(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("PULSE_RULES_CACHE_DIR", str(tmp_path))

    def report():
        registry._rulebook_of.cache_clear()
        return cli("check", ROOT / "examples/triage.pulse.json", "--explain", "--no-config")

    expected = report()
    [entry] = tmp_path.iterdir()
    whole = entry.read_bytes()
    assert report() == expected
    cut = random.Random(1).randrange(len(whole))
    for damaged in (whole[:cut], whole.replace(b'"T16"', b'"T17"')):
        assert damaged != whole
        entry.write_bytes(damaged)
        assert report() == expected
        assert entry.read_bytes() == whole


class Hostile:
    def __init__(self, file):
        self._file = file

    def __reduce__(self):
        return open, (str(self._file), "w")


def test_a_pickle_is_never_run(build, tmp_path):
    build()
    [entry] = (tmp_path / "cache").iterdir()
    entry.write_bytes(pickle.dumps(Hostile(tmp_path / "ran")))
    assert (build(), (tmp_path / "ran").exists()) == (2, False)


def test_an_entry_cannot_stand_in_for_another(build, tmp_path):
    build()
    [first] = (tmp_path / "cache").iterdir()
    (tmp_path / "a.dl").write_text("p(2).")
    build()
    [second] = set((tmp_path / "cache").iterdir()) - {first}
    second.write_bytes(first.read_bytes())
    assert build() == 3


def test_an_entry_that_others_can_write_is_replaced(build, tmp_path):
    build()
    [entry] = (tmp_path / "cache").iterdir()
    entry.chmod(0o666)
    assert [build(), build()] == [2, 2]


def test_a_cache_that_cannot_be_written_only_costs_time(build, tmp_path):
    (tmp_path / "cache").write_text("a file is in the way")
    assert [build(), build()] == [1, 2]


def test_only_our_old_entries_are_dropped(build, tmp_path):
    (folder := tmp_path / "cache").mkdir()
    theirs = {folder / name for name in ("model.pickle", f"{0:032}.pickle", f"{0:032}.rules-cache")}
    for each in theirs:
        each.write_text("the user's own")
    for edit in range(40):
        (tmp_path / "a.dl").write_text(f"p({edit}).")
        build()
    assert len(set(folder.iterdir()) - theirs) == 32
    assert {each.read_text() for each in theirs} == {"the user's own"}
