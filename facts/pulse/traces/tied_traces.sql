-- The traces in which some events tie. Many have one shape, which is known by the first of them.
-- A token is numbered within its tick, so that its id makes no difference to the shape.

CREATE OR REPLACE TABLE tied_trace AS
WITH ticked AS MATERIALIZED (
    SELECT
        event, trace, position, activity,
        count(*) FILTER (is_tied IS NOT true) OVER (PARTITION BY trace ORDER BY position) AS tick
    FROM sequenced SEMI JOIN (SELECT trace FROM sequenced WHERE is_tied) USING (trace)
),

passed AS (
    SELECT event, is_emitted, dense_rank() OVER (PARTITION BY trace ORDER BY tick, first) AS number
    FROM (
        SELECT
            event, trace, tick, is_emitted, min(mention) OVER token AS first,
            bool_or(is_emitted) OVER token AND NOT bool_and(is_emitted) OVER token AS is_passed
        FROM ticked JOIN mention USING (event)
        WINDOW token AS (PARTITION BY trace, tick, token, token_id)
    )
    WHERE is_passed
),

handled AS (
    SELECT
        event, list_sort(list(number) FILTER (is_emitted)) AS gives,
        list_sort(list(number) FILTER (NOT is_emitted)) AS takes
    FROM passed GROUP BY event
),

spelt AS (
    SELECT trace, list(
        [[position, tick, activity], coalesce(gives, []), coalesce(takes, [])] ORDER BY position
    ) AS events
    FROM ticked LEFT JOIN handled USING (event) GROUP BY trace
)

SELECT
    trace, min(trace) OVER (PARTITION BY events) AS shape,
    CASE WHEN trace = shape THEN events END AS events
FROM spelt;

SELECT shape, events FROM tied_trace WHERE trace = shape;
