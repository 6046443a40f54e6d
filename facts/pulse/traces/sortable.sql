-- Phase events, with the keys that order them in their trace and loop.

CREATE TABLE half_ordered_trace(trace_id VARCHAR, loop_id VARCHAR, by_seq BOOLEAN, by_time BOOLEAN);

CREATE VIEW sortable AS
SELECT
    event, activity, trace_id, loop_id, phase_id, status, time,
    CASE WHEN by_seq IS NOT false THEN seq END AS seq_key,
    CASE WHEN by_time IS NOT false THEN time END AS time_key
FROM logged LEFT JOIN half_ordered_trace USING (trace_id, loop_id)
WHERE status NOT IN ('published', 'stored');
