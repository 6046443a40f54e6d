import json

import pulse_rules

from ....builders import loop

CHAIN = loop("a:retrieve > b", "b > c", "c >")
NOON = "2026-04-10T12:00:00"
NOON_MS = 1_775_822_400_000


def jsonl(*records):
    return "".join(json.dumps(each) + "\n" for each in records)


def read(columns, *sources, **options):
    """Those columns of each event, in order. `ms` is its time from noon, and `took` its length."""
    with pulse_rules.connect(*sources, **options) as connection:
        unread = "SELECT message FROM finding WHERE test = 'T01' OR rule = 'invalid-event'"
        assert connection.sql(unread).fetchall() == []
        rows = connection.sql(f"""
            SELECT {columns} FROM (
                SELECT event.*, epoch_ms(time) - {NOON_MS} AS ms, took.ms AS took, (
                    SELECT coalesce(list(call ORDER BY call), []) FROM called
                    WHERE called.event = event.event
                ) AS calls
                FROM event LEFT JOIN took USING (event)
            ) ORDER BY min(ms) OVER (PARTITION BY trace_id), trace_id, position
        """).fetchall()
    return rows if "," in columns else [value for (value,) in rows]


def problems(report):
    return [(each.rule, each.location.line) for each in report.findings]
