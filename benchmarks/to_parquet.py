"""to_parquet.py LOG COPIES FILE: a log many times over, each copy with its own ids and day."""

import sys

import duckdb

QUERY = """
SELECT * EXCLUDE (copy) REPLACE (
    trace_id || '-' || copy AS trace_id,
    time + to_days(copy::INT) AS time,
    [struct_update(each, id := each.id || '-' || copy) FOR each IN consumed] AS consumed,
    [struct_update(each, id := each.id || '-' || copy) FOR each IN emitted] AS emitted
)
FROM read_json($log) CROSS JOIN range($copies) AS copies(copy)
"""

if __name__ == "__main__":
    _, log, copies, path = sys.argv
    duckdb.execute("SET preserve_insertion_order = false")
    duckdb.execute(f"COPY ({QUERY}) TO $path", {"log": log, "copies": int(copies), "path": path})
