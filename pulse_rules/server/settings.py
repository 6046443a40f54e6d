"""What the server was started with. Workers get a copy with each job."""

from typing import Any, NamedTuple

from ..datalog.engines import Engine


class Settings(NamedTuple):
    """Every path is absolute, since a job runs in a folder of its own."""

    db: str
    tokens: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    choreographies: tuple[str, ...] = ()
    schema_path: str | None = None
    engine: Engine = "duckdb"
    query_seconds: float = 10
    cache: str = ""
    """A folder that lasts as long as the server."""

    @property
    def rule_options(self) -> dict[str, Any]:
        """The keywords that each function of the Python API takes."""
        return {"tokens": self.tokens, "rules": self.rules, "engine": self.engine}

    @property
    def check_options(self) -> dict[str, Any]:
        return {**self.rule_options, "schema_path": self.schema_path}
