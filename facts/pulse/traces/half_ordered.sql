-- A field orders a trace only if every event of the trace has it.

INSERT INTO half_ordered_trace
SELECT trace_id, loop_id, count(seq) = count(*) AS by_seq, count(time) = count(*) AS by_time
FROM logged WHERE NOT is_signal
GROUP BY trace_id, loop_id
HAVING count(seq) NOT IN (0, count(*)) OR count(time) NOT IN (0, count(*));

CREATE OR REPLACE VIEW sortable AS
SELECT
    *,
    CASE WHEN by_seq IS NOT false THEN seq END AS seq_key,
    CASE WHEN by_time IS NOT false THEN time END AS time_key
FROM logged LEFT JOIN half_ordered_trace USING (trace_id, loop_id)
WHERE NOT is_signal;
