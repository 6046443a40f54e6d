-- An event that is repeated exactly is dropped, if it has an id, a `seq` or a time to show that it
-- is a repeat and not a second visit. A hash finds the candidates, and their fields decide.

INSERT INTO dropped_event
WITH suspect AS (
    SELECT hash(activity, trace_id, event_id, seq, time) AS digest
    FROM logged
    WHERE event_id IS NOT NULL OR seq IS NOT NULL OR time IS NOT NULL
    GROUP BY digest HAVING count(*) > 1
)
SELECT event, 'repeated'
FROM logged SEMI JOIN suspect ON hash(activity, trace_id, event_id, seq, time) = digest
QUALIFY row_number() OVER (
    PARTITION BY
        activity, trace_id, event_id, seq, time, duration_ms, workspace_id, signature, output_hash,
        calls, json_normalize(to_json(consumed)), json_normalize(to_json(emitted))
    ORDER BY event
) > 1
