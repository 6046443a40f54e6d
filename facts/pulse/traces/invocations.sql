-- A row of os-pulse's `invocations`, as a phase event. Its times are epoch milliseconds.

SELECT
    event, source, NULL AS status,
    CASE
        WHEN time IS NULL THEN 'started_at'
        WHEN ended IS NULL AND json_type(raw, 'ended_at') != 'NULL' THEN 'ended_at'
    END AS fault,
    CASE WHEN fault IS NOT NULL THEN raw ELSE json_object(
        'trace_id', raw -> 'trace_id',
        'loop_id', raw -> 'loop_id',
        'phase_id', raw -> 'phase_id',
        'status', raw -> 'status',
        'time', time,
        'duration_ms', ended - started,
        'signature', raw -> 'input_hash',
        'output_hash', raw -> 'output_hash'
    )::VARCHAR END AS line
FROM (
    SELECT
        event, source, raw,
        as_whole_number(raw -> 'started_at')::HUGEINT AS started,
        as_whole_number(raw -> 'ended_at') AS ended,
        ns_as_json(started * 1000000) AS time
    FROM logged WHERE shape = 'invocations'
)
