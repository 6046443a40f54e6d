"""Copies relations out of a model, as SQL tables with comments."""

from abc import ABC, abstractmethod
from pathlib import Path

from ...analysis.public_views import OWN, PublicView, public_names, vocabulary, with_bridges
from ...datalog.builtins import SET_CAPACITY
from ...datalog.sql import quote
from ...datalog.syntax import Column
from ...storing.database import Connection
from .catalogue import Catalogue
from .session import QuerySession, Rules

# The rules have no NULL, and write these in its place.
_NO_NUMBER = {"time": -1, "ttl_ms": -1, "line": 0}


class Relations(ABC):
    """What a query may name."""

    def __init__(self, rules: Rules) -> None:
        self._catalogue = Catalogue(rules.pack, rules.book, rules.sources)
        self.known = vocabulary(rules.book.program)
        self.public = public_names(rules.book.program)

    @abstractmethod
    def as_parquet(self, name: str) -> Path:
        """Evaluates the rules that the relation needs."""

    def copy(self, name: str, target: Connection, *, temporary: bool = False) -> None:
        table = f"{'temp.main.' * temporary}{quote(name)}"
        target.execute(
            f"CREATE {'TEMPORARY ' * temporary}TABLE {quote(name)} "
            "AS FROM read_parquet($1, hive_partitioning = false)",
            [str(self.as_parquet(name))],
        )
        entry = self._catalogue.relation(name)
        comments = {f"COLUMN {table}.{quote(each.name)}": each.note for each in entry.columns}
        for what, text in {f"TABLE {table}": entry.description, **comments}.items():
            if text := text.replace("'", "''").replace("\0", ""):
                target.execute(f"COMMENT ON {what} IS '{text}'")


class Tables(Relations):
    def __init__(self, session: QuerySession) -> None:
        super().__init__(session.rules)
        self.session = session

    def as_parquet(self, name: str) -> Path:
        statement = f"COPY ({self._select(self.known[name])}) TO $1 (FORMAT parquet)"
        self.session.model.store.run(statement, (), [str(file := self.session.scratch.file())])
        return file

    def _select(self, natural: PublicView) -> str:
        model = self.session.model
        if natural.name == "finding":
            self.session.supply_findings()
        model.extend(with_bridges(model.program, [natural]))
        is_own = natural.source.name.endswith(OWN)
        outputs = [f"{_shown(each, is_own)} AS {quote(each.name)}" for each in natural.columns]
        rows = f"(SELECT DISTINCT * FROM {model.table(natural.relation)})"
        by_event = natural.name == "event"
        return (
            f"SELECT {', '.join(outputs) or 'true AS holds'} FROM {rows} "
            f"ORDER BY {'event' if by_event else 'ALL'}"
        )


def _shown(column: Column, is_own: bool) -> str:
    value = quote(column.name)
    if column.type == "set":
        return f"list_filter(range({SET_CAPACITY}), lambda n: get_bit({value}, n::INTEGER) = 1)"
    if is_own:
        return value
    # A version is part of a key, and NULL would not join.
    if column.type == "text" and not column.name.endswith("version"):
        return f"nullif({value}, '')"
    if column.type == "int" and column.name in _NO_NUMBER:
        value = f"nullif({value}, {_NO_NUMBER[column.name]})"
        return f"make_timestamp({value} // 1000)" if column.name == "time" else value
    return value
