from itertools import count

import pytest

from pulse_rules.datalog.cache import cached


@pytest.fixture
def build(tmp_path):
    """Returns the number of the build whose result the cache gave."""
    (tmp_path / "a.dl").write_text("p(1).")
    builds = count(1)
    return lambda: cached(tmp_path / "cache", [tmp_path / "a.dl"], lambda: next(builds))


def test_an_entry_is_reused_until_a_source_changes(build, tmp_path):
    assert [build(), build()] == [1, 1]
    (tmp_path / "a.dl").write_text("p(2).")
    assert build() == 2


@pytest.mark.parametrize(
    "spoil", [lambda entry: entry.write_bytes(b"junk"), lambda entry: entry.chmod(0o666)]
)
def test_a_damaged_or_shared_entry_is_replaced(build, tmp_path, spoil):
    build()
    [entry] = (tmp_path / "cache").iterdir()
    spoil(entry)
    assert [build(), build()] == [2, 2]


def test_a_cache_that_cannot_be_written_only_costs_time(build, tmp_path):
    (tmp_path / "cache").write_text("a file is in the way")
    assert [build(), build()] == [1, 2]


def test_old_entries_are_dropped(build, tmp_path):
    for edit in range(40):
        (tmp_path / "a.dl").write_text(f"p({edit}).")
        build()
    assert len(list((tmp_path / "cache").iterdir())) == 32
