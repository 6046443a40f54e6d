import json
import os
from collections import Counter

import pytest
from hypothesis import HealthCheck, settings

from pulse_rules.analysis import subjects
from pulse_rules.cli import main

from .builders import git

pytest.register_assert_rewrite(
    "tests.rules.trace.case",
    "tests.rules.choreography.case",
    "tests.rules.compat.case",
    "tests.rules.loop.case",
    "tests.packs.case",
)

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="run every test, however slow")


def pytest_collection_modifyitems(config, items):
    if config.getoption("slow"):
        return
    seen, quick, slow = Counter(), [], []
    for item in items:
        is_slow = item.get_closest_marker("slow") is not None
        if not is_slow:
            sampled = item.get_closest_marker("sampled")
            is_slow = seen[item.function] % (sampled.kwargs["one_in"] if sampled else 4) != 0
            seen[item.function] += 1
        (slow if is_slow else quick).append(item)
    config.hook.pytest_deselected(items=slow)
    items[:] = quick


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PULSE_RULES_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(params=["duckdb", pytest.param("pydatalog", marks=pytest.mark.slow)])
def engine(request):
    return request.param


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Works in an empty folder. Call it with a name and contents to write a file there."""
    monkeypatch.chdir(tmp_path)

    def write(name, contents):
        if not isinstance(contents, str | bytes):
            contents = json.dumps(contents, indent=2, ensure_ascii=False)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return name

    return write


@pytest.fixture
def cli(capsys):
    """Runs the command in this process, and returns its status, output and error output."""

    def run(*arguments):
        status = main(list(map(str, arguments)))
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def commit(folder, monkeypatch, tmp_path):
    """Makes the working folder a repository. Call it to commit these files, by name."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    git("init")

    def run(files):
        for name, contents in files.items():
            folder(name, contents)
        git("add", "--all")
        git("commit", "--allow-empty", "--message", "Change the loops")

    return run


@pytest.fixture
def watch_model(monkeypatch):
    """Call it with a function of a model. Each report adds its result to the list returned."""
    per_document = subjects.per_document

    def watch(measure):
        results = []

        def measuring(model, *arguments):
            results.append(measure(model))
            return per_document(model, *arguments)

        monkeypatch.setattr(subjects, "per_document", measuring)
        return results

    return watch


@pytest.fixture
def sql(cli):
    """Runs a query that must succeed, and returns its rows."""

    def run(query, *arguments):
        status, out, err = cli("sql", query, *arguments, "--format", "json")
        assert (status, err) == (0, "")
        return [tuple(row.values()) for row in json.loads(out)]

    return run
