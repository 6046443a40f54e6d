import pytest

pytest.register_assert_rewrite("tests.server.support")

from .support import Wire, contents, sql  # noqa: E402


@pytest.fixture(scope="session")
def _lasting_server(tmp_path_factory, private_cache):
    server = Wire(tmp_path_factory.mktemp("served") / "pulse.db", "--query-timeout", 2)
    yield server.start()
    server.stop()


@pytest.fixture
def server(_lasting_server):
    """With an empty database. Tests share the process, which so shows that it outlives them."""
    for table in contents(_lasting_server.db):
        sql(_lasting_server.db, f"DELETE FROM {table}")
    return _lasting_server


@pytest.fixture
def launch(tmp_path):
    """Call it with flags for a server of the test's own. All of them share one file."""
    servers = []

    def run(*flags, db=tmp_path / "pulse.db", **options):
        servers.append(Wire(db, *flags, **options))
        return servers[-1]

    yield run
    for each in servers:
        each.stop()
