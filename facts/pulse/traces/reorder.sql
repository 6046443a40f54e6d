-- Moves tied events. The variable `moves` has a shape, an old position and a new one for each.

CREATE OR REPLACE TABLE reordered AS
WITH move AS (
    SELECT trace, each[2] AS position, each[3] AS new_position
    FROM (SELECT unnest(getvariable('moves')) AS each) JOIN tied_trace ON shape = each[1]
)
SELECT
    event, activity, time, trace,
    coalesce(new_position, position) AS position,
    lag(event) OVER placed AS previous,
    lag(activity) OVER placed AS previous_activity,
    lead(event) OVER placed IS NULL AS is_last,
    pause,
    is_tied,
    CASE WHEN previous IS NULL THEN max(trace_id) OVER (PARTITION BY trace) END AS trace_id
FROM (SELECT * EXCLUDE (previous) FROM sequenced SEMI JOIN move USING (trace))
LEFT JOIN move USING (trace, position)
WINDOW placed AS (PARTITION BY trace ORDER BY coalesce(new_position, position));

DELETE FROM sequenced USING (SELECT DISTINCT trace FROM reordered) AS moved
WHERE sequenced.trace = moved.trace;

INSERT INTO sequenced BY NAME FROM reordered;
