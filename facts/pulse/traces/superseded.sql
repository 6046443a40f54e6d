-- A `running` event gives way to the next event of its phase. If the two tie in `seq` or in time,
-- the running one came first, in whatever order they were read.

INSERT INTO dropped_event
SELECT event, 'superseded'
FROM sortable SEMI JOIN (FROM logged WHERE status = 'running') USING (trace_id, loop_id, phase_id)
QUALIFY status = 'running' AND lead(event) OVER (
    PARTITION BY trace_id, loop_id, phase_id
    ORDER BY seq_key, time_key,
        status != 'running' AND coalesce(seq_key, time_key) IS NOT NULL, event
) IS NOT NULL
