-- Reads `record(event, source, status, fault, line)` as rows of `logged`. A record has a status
-- only if it is a signal, and a fault only if reshaping found one.
--
-- DuckDB would read "5" as 5 and true as "true" without a word. So numbers are taken as JSON and
-- converted by hand, and text that could have been something else is looked up again.

, parsed AS (
    SELECT
        *,
        from_json(json, '{
            "trace_id": "VARCHAR", "loop_id": "VARCHAR", "version": "VARCHAR",
            "phase_id": "VARCHAR", "status": "VARCHAR", "workspace_id": "VARCHAR",
            "event_id": "VARCHAR", "signature": "VARCHAR", "output_hash": "VARCHAR",
            "time": "VARCHAR", "seq": "JSON", "duration_ms": "JSON",
            "calls": ["JSON"], "consumed": ["JSON"], "emitted": ["JSON"]
        }') AS given
    FROM (
        SELECT *, CASE WHEN keys IS NOT NULL THEN line END AS json
        -- `try` is free until it meets an error, and then slow, so it is spared the plain ones.
        FROM (
            SELECT *, try(json_keys(CASE
                WHEN is_far_too_deep(line) THEN NULL
                WHEN starts_with(line, '{') AND ends_with(line, '}') THEN line
                WHEN json_valid(line) THEN line
            END)) AS keys
            FROM record
        )
    )
),

converted AS (
    SELECT
        event, source, fault, line, json, keys, given,
        status AS signal_status,
        as_whole_number(given.seq) AS seq,
        as_time(given.time, json_type(json, 'time') != 'VARCHAR') AS time,
        TRY_CAST(given.duration_ms::VARCHAR AS DOUBLE) AS duration_ms,
        -- Most events have no key but those that were read, and need no closer look.
        len(keys) = 0 OR len(keys) > (given.trace_id IS NOT NULL)::INT
            + (given.loop_id IS NOT NULL)::INT + (given.version IS NOT NULL)::INT
            + (given.phase_id IS NOT NULL)::INT + (given.status IS NOT NULL)::INT
            + (given.seq IS NOT NULL)::INT + (given.time IS NOT NULL)::INT
            + (given.duration_ms IS NOT NULL)::INT + (given.workspace_id IS NOT NULL)::INT
            + (given.event_id IS NOT NULL)::INT + (given.signature IS NOT NULL)::INT
            + (given.output_hash IS NOT NULL)::INT + (given.calls IS NOT NULL)::INT
            + (given.consumed IS NOT NULL)::INT + (given.emitted IS NOT NULL)::INT AS has_more
    FROM parsed
),

shaped AS (
    SELECT
        *,
        CASE
            WHEN NOT has_more THEN NULL
            WHEN list_contains(keys, 'specversion') THEN 'cloudevents'
            WHEN list_contains(keys, 'resourceSpans') THEN 'spans'
            WHEN len(keys) = 0 AND json_type(json) = 'ARRAY' THEN 'batches'
        END AS shape
    FROM converted
),

judged AS (
    SELECT
        * EXCLUDE (fault),
        coalesce(
            fault,
            CASE
                WHEN json IS NULL THEN CASE
                    WHEN starts_with(line, chr(2)) THEN '#length'
                    WHEN is_far_too_deep(line) THEN '#depth'
                    ELSE '#syntax'
                END
                WHEN NOT has_more THEN NULL
                WHEN is_too_deep(json) THEN '#depth'
                WHEN list_unique(keys) < len(keys) THEN '#duplicate'
                WHEN shape IS NOT NULL THEN NULL
                WHEN len(keys) = 0 AND json_type(json) != 'OBJECT' THEN '#object'
                WHEN is_not_a_list(given.calls, 'calls', keys, json) THEN 'calls'
                WHEN is_not_a_list(given.consumed, 'consumed', keys, json) THEN 'consumed'
                WHEN is_not_a_list(given.emitted, 'emitted', keys, json) THEN 'emitted'
            END,
            CASE
                WHEN shape IS NOT NULL THEN NULL
                WHEN signal_status IS NULL AND coalesce(given.phase_id, '') = '' THEN 'phase_id'
                WHEN is_not_an_id(given.phase_id, 'phase_id', json) THEN 'phase_id'
                WHEN is_not_an_id(given.trace_id, 'trace_id', json) THEN 'trace_id'
                WHEN is_not_an_id(given.loop_id, 'loop_id', json) THEN 'loop_id'
                WHEN is_not_an_id(given.version, 'version', json) THEN 'version'
                WHEN is_not_an_id(given.workspace_id, 'workspace_id', json) THEN 'workspace_id'
                WHEN is_not_an_id(given.event_id, 'event_id', json) THEN 'event_id'
                WHEN is_not_an_id(given.signature, 'signature', json) THEN 'signature'
                WHEN is_not_an_id(given.output_hash, 'output_hash', json) THEN 'output_hash'
                WHEN given.status NOT IN ('', 'ok', 'error', 'rolled_back', 'running') THEN 'status'
                WHEN given.seq IS NOT NULL AND seq IS NULL THEN 'seq'
                WHEN given.time IS NOT NULL AND coalesce(time, -1) NOT BETWEEN 0 AND 9e18::BIGINT
                    THEN 'time'
                WHEN given.duration_ms IS NOT NULL
                    AND NOT coalesce(isfinite(duration_ms) AND duration_ms >= 0, false)
                    THEN 'duration_ms'
            END
        ) AS fault,
        -- Many loggers write "" for a field that is not set.
        coalesce(
            nullif(given.loop_id, ''), if(signal_status IS NULL, $only_loop::VARCHAR, NULL), ''
        ) AS loop_id,
        coalesce(given.version, '') AS version,
        coalesce(given.phase_id, '') AS phase_id,
        coalesce(signal_status, nullif(given.status, ''), 'ok') AS status
    FROM shaped
)

SELECT
    event,
    CASE WHEN fault IS NULL THEN shape END,
    CASE WHEN shape IS NOT NULL THEN line END,
    CASE WHEN shape IS NOT NULL THEN source END,
    fault,
    CASE WHEN NOT starts_with(fault, '#') THEN left(json_extract(json, fault), 200) END,
    CASE WHEN has_more AND shape IS NULL THEN nullif(list_filter(keys, lambda key: key NOT IN (
        'trace_id', 'loop_id', 'version', 'phase_id', 'status', 'seq', 'time', 'duration_ms',
        'workspace_id', 'event_id', 'signature', 'output_hash', 'calls', 'consumed', 'emitted'
    )), []) END,
    (hash(loop_id, version, phase_id, status) >> 1)::BIGINT,
    loop_id,
    version,
    phase_id,
    status,
    signal_status IS NOT NULL,
    coalesce(nullif(given.trace_id, ''), CASE WHEN signal_status IS NULL THEN source END, ''),
    coalesce(given.trace_id, '') = '',
    seq,
    time,
    duration_ms,
    nullif(given.workspace_id, ''),
    nullif(given.event_id, ''),
    nullif(given.signature, ''),
    nullif(given.output_hash, ''),
    given.calls,
    given.consumed,
    given.emitted
FROM judged
