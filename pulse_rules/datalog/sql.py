"""Renders plans as DuckDB SQL. Only the program's own constants are ever written into it."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from .builtins import FUNCTIONS, REDUCTIONS, SQL_TYPES
from .plan import Apply, Expression, Field, Group, Plan, Reduced, Scan, key_column
from .syntax import Constant, Relation, Value

TableOf = Callable[[Scan], str | None]
"""The table that a scan reads, or None to leave out an anti join with an empty relation."""

_JOINS = {"inner": "JOIN", "semi": "SEMI JOIN", "anti": "ANTI JOIN"}

# SQL has no table without columns, so a relation without any gets this one.
_PLACEHOLDER = "#holds"


def quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def column_types(relation: Relation, bases: Mapping[str, str]) -> dict[str, str]:
    """Each quoted column name, with its SQL type."""
    columns = {quote(each.name): SQL_TYPES[bases[each.type]] for each in relation.columns}
    return columns or {quote(_PLACEHOLDER): "BOOLEAN"}


def literal(value: Value) -> str:
    if isinstance(value, str):
        pieces = ("'" + piece.replace("'", "''") + "'" for piece in value.split("\0"))
        return f"({' || chr(0) || '.join(pieces)})"
    if isinstance(value, bool):
        return str(value).upper()
    return f"({value!r})::{'DOUBLE' if isinstance(value, float) else 'BIGINT'}"


def expression(node: Expression) -> str:
    match node:
        case Field():
            return f"{quote(node.alias)}.{quote(node.column)}"
        case Constant():
            return literal(node.value)
        case Reduced():
            result, empty = f'{quote(node.alias)}."#result"', REDUCTIONS[node.function].empty
            return result if empty is None else f"coalesce({result}, {empty})"
        case Apply("defined", (value,)):
            return f"({expression(value)} IS NOT NULL)"
    return FUNCTIONS[node.function].sql.format(*map(expression, node.arguments))


def select(plan: Plan, outputs: Iterable[str], table_of: TableOf, *, distinct: bool = False) -> str:
    """One SELECT over a plan. `outputs` are rendered already."""
    joins = list(plan.joins)
    filters = list(plan.filters)
    if joins and isinstance(first := joins[0], Scan) and first.kind == "inner":
        clauses = [f"{table_of(first)} AS {quote(first.alias)}"]
        filters += first.conditions
        del joins[0]
    else:
        clauses = ["(SELECT 1)"]
    for join in joins:
        if isinstance(join, Group):
            clauses.append(_group(join, table_of))
        elif (table := table_of(join)) is not None:
            matching = _conjunction(join.conditions)
            clauses.append(f"{_JOINS[join.kind]} {table} AS {quote(join.alias)} ON {matching}")
    columns = ", ".join(outputs) or "TRUE"
    where = f" WHERE {_conjunction(filters)}" if filters else ""
    return f"SELECT {'DISTINCT ' * distinct}{columns} FROM {' '.join(clauses)}{where}"


def typed_outputs(values: Sequence[Expression], columns: Mapping[str, str]) -> list[str]:
    """Outputs named and typed as a relation's columns. A field has its type already."""
    return [
        f"{expression(value)}{'' if isinstance(value, Field) else '::' + sql_type} AS {name}"
        for value, (name, sql_type) in zip(values or [Constant(True)], columns.items(), strict=True)
    ]


def constant_rows(rows: Iterable[Sequence[Value]], columns: Mapping[str, str]) -> str:
    values = ", ".join(f"({', '.join(map(literal, row or [True]))})" for row in rows)
    outputs = ", ".join(f"{name}::{sql_type} AS {name}" for name, sql_type in columns.items())
    return f"SELECT {outputs} FROM (VALUES {values}) AS facts({', '.join(columns)})"


def union_all(selects: Iterable[str]) -> str:
    return " UNION ALL ".join(selects)


def as_set(rows: str, columns: Sequence[str], keep: str | None) -> str:
    """Rows without repeats; with `keep`, only the least or greatest last column of each."""
    if keep is None:
        return f"SELECT DISTINCT * FROM ({rows})"
    *keys, last = columns
    outputs = ", ".join([*keys, f"{keep}({last}) AS {last}"])
    return f"SELECT {outputs} FROM ({rows}) GROUP BY ALL HAVING count(*) > 0"


def bounded(rows: str, bounds: Iterable[tuple[str, int, str]]) -> str:
    """The rows, but an error as soon as a running total passes its bound.

    Each bound is what to add up, the most, and the error's text. Run this with the optimiser on,
    and on no union or window: otherwise DuckDB buffers every row before it adds up any.
    """
    cases = (
        f"WHEN sum({size}) OVER (ROWS UNBOUNDED PRECEDING) > {most} THEN error({literal(text)})"
        for size, most, text in bounds
    )
    return f"SELECT * FROM ({rows}) QUALIFY CASE {' '.join(cases)} ELSE TRUE END"


def least_of_each(rows: str, keys: Sequence[str]) -> str:
    """The least row for each value of the key columns."""
    grouping = ", ".join(f"found.{key}" for key in keys) or "()"
    return (
        f"SELECT unnest(min(found)) FROM ({rows}) AS found GROUP BY {grouping} HAVING count(*) > 0"
    )


def improvements(rows: str, relation: Relation, columns: Sequence[str]) -> str:
    """Those of the rows that a relation lacks, or that beat the one that it keeps."""
    *keys, last = columns
    no_worse = {None: "=", "min": "<=", "max": ">="}[relation.keep]
    tests = [
        *(f"known.{key} = found.{key}" for key in keys),
        f"known.{last} {no_worse} found.{last}",
    ]
    return (
        f"SELECT found.* FROM ({rows}) AS found "
        f"ANTI JOIN {quote(relation.name)} AS known ON {' AND '.join(tests)}"
    )


def _conjunction(conditions: Iterable[Expression]) -> str:
    return " AND ".join(map(expression, conditions)) or "TRUE"


def _group(group: Group, table_of: TableOf) -> str:
    names = {name: key_column(group.inner, name) for name in group.inner.bindings}
    outputs = (f"{expression(group.inner.bindings[name])} AS {names[name]}" for name in names)
    matches = select(group.inner, outputs, table_of, distinct=group.may_repeat)
    reduction = REDUCTIONS[group.function]
    keys = [names[key] for key in group.keys]
    given = {key: outer for key, outer in group.keys.items() if outer is not None}
    tests = [Apply("=", (Field(group.alias, names[key]), outer)) for key, outer in given.items()]
    join = "JOIN" if reduction.empty is None or group.binds_keys else "LEFT JOIN"
    over, grouping = "", " GROUP BY ALL HAVING count(*) > 0"
    if (window := group.window) is not None:
        # Reduce each prefix of a group once, then give each outer row the longest that it allows.
        partition = f"PARTITION BY {', '.join(keys)} " if keys else ""
        direction = "ASC" if window.operator in ("<", "<=") else "DESC"
        over, grouping = f" OVER ({partition}ORDER BY {names[window.variable]} {direction})", ""
        keys.append(f'{names[window.variable]} AS "#order"')
        tests.append(Apply(window.operator, (Field(group.alias, "#order"), window.outer)))
        join = f"ASOF {join}"
    result = reduction.sql.format(value=names[group.value] if group.value else "", over=over)
    columns = ", ".join([*keys, f'{result} AS "#result"'])
    reduced = f"SELECT {columns} FROM ({matches}){grouping}"
    return f"{join} ({reduced}) AS {quote(group.alias)} ON {_conjunction(tests)}"
