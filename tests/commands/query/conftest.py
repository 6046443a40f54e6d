import json

import pytest


@pytest.fixture
def sql(cli):
    """Runs a query that must succeed, and returns its rows."""

    def run(query, *arguments):
        status, out, err = cli("sql", query, *arguments, "--format", "json")
        assert (status, err) == (0, "")
        return [tuple(row.values()) for row in json.loads(out)]

    return run
