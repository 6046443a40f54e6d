-- A field orders a trace only if every event of the trace has it.

INSERT INTO half_ordered_trace
SELECT trace_id, loop_id, count(seq) = count(*) AS by_seq, count(time) = count(*) AS by_time
FROM logged WHERE status NOT IN ('published', 'stored')
GROUP BY trace_id, loop_id
HAVING count(seq) NOT IN (0, count(*)) OR count(time) NOT IN (0, count(*))
