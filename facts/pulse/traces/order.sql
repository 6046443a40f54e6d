-- The order of events, as facts. A trace is numbered by its first event.

CREATE TABLE sequenced AS
SELECT
    event, activity, coalesce(time, -1) AS time,
    first_value(event) OVER trace AS trace,
    row_number() OVER trace AS position,
    lag(event) OVER trace AS previous,
    lag(activity) OVER trace AS previous_activity,
    lead(event) OVER trace IS NULL AS is_last,
    time - lag(time) OVER trace AS pause,
    lag(time_key) OVER trace = time_key AND lag(seq_key) OVER trace IS NOT DISTINCT FROM seq_key
        AS is_tied,
    CASE WHEN position = 1 THEN trace_id END AS trace_id
FROM sortable
WINDOW trace AS (
    PARTITION BY trace_id, loop_id ORDER BY seq_key, time_key, event ROWS UNBOUNDED PRECEDING
)
