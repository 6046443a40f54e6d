-- The input relations of facts/pulse/traces.dl, which says what each means.

CREATE VIEW logged_loop AS SELECT DISTINCT loop, loop_id, version FROM activity_row;

CREATE VIEW activity AS SELECT activity, loop, phase_id, status, first FROM activity_row;

CREATE VIEW carries AS
SELECT activity, 'calls' AS field FROM activity_row WHERE has_calls
UNION ALL SELECT activity, 'emitted' FROM activity_row WHERE has_emitted
UNION ALL SELECT activity, 'workspace_id' FROM activity_row WHERE has_workspace;

CREATE VIEW makes_call AS SELECT activity, call ->> '$' AS call FROM distinct_call
WHERE starts_with(call, '"');

CREATE VIEW occurs AS SELECT event, activity, trace_id, coalesce(time, -1) AS time FROM logged;

CREATE VIEW rank AS SELECT event, row_number() OVER (ORDER BY time, seq, event) AS rank FROM logged;

CREATE VIEW phase_event AS SELECT event, activity, trace, position, time FROM ordered;

CREATE VIEW next AS
SELECT previous, previous_activity, event, activity FROM ordered WHERE position > 1;

CREATE VIEW last AS SELECT event, activity, time FROM ordered WHERE is_last;

CREATE VIEW trace AS
SELECT trace, trace_id, activity AS first_activity FROM ordered WHERE position = 1;

CREATE VIEW half_ordered AS
SELECT min(event) AS event, arg_min(activity, event) AS activity
FROM half_ordered_trace JOIN sortable USING (trace_id, loop_id)
WHERE NOT by_seq AND NOT by_time
GROUP BY trace_id, loop_id;

CREATE VIEW called AS SELECT event, activity, unnest(calls) ->> '$' AS call FROM logged;

CREATE VIEW lists_emitted AS SELECT event, activity FROM logged WHERE emitted IS NOT NULL;

CREATE VIEW took AS
SELECT event, activity, duration_ms AS ms FROM logged WHERE duration_ms IS NOT NULL;

CREATE VIEW identified AS
SELECT event, activity, event_id FROM logged
WHERE event_id IS NOT NULL AND status NOT IN ('published', 'stored');

CREATE VIEW signed AS
SELECT event, activity, signature, output_hash FROM logged
WHERE signature IS NOT NULL AND output_hash IS NOT NULL;

CREATE VIEW workspace AS
SELECT event, activity, trace_id, workspace_id FROM logged WHERE workspace_id IS NOT NULL;

CREATE VIEW emission AS
SELECT mention, event, activity, token, token_id, time FROM mention WHERE is_emitted;

CREATE VIEW use AS
SELECT mention, event, activity, token, token_id, time FROM mention WHERE NOT is_emitted;

-- A line of 16 MiB has room for fewer than 2^23 tokens.
CREATE VIEW listed AS
SELECT mention, trace, (position << 24) + (is_emitted::BIGINT << 23) + place AS turn, mention AS rank
FROM mention JOIN ordered USING (event);

CREATE VIEW token_trace AS
SELECT mention, event, mention.activity, token, mention.trace_id AS stated, logged.trace_id
FROM mention JOIN logged USING (event)
WHERE mention.trace_id IS NOT NULL AND NOT is_anonymous;

-- One language writes 1 where another writes 1.0.
CREATE VIEW payload AS
SELECT
    mention, event, activity, token, token_id,
    md5(regexp_replace(json_normalize(data), '(\d)\.0([,\]}])', '\1\2', 'g')) AS digest
FROM mention WHERE data IS NOT NULL;

CREATE VIEW payload_number AS
SELECT * FROM (
    SELECT mention, field, TRY_CAST((data -> field)::VARCHAR AS DOUBLE) AS value
    FROM (
        SELECT *, CASE token WHEN 'TopologyContext' THEN 'max_kappa' ELSE 'confidence' END AS field
        FROM mention WHERE data IS NOT NULL AND token IN ('TopologyContext', 'DeliberationResult')
    )
)
WHERE isfinite(value);

CREATE VIEW payload_convergence AS
SELECT mention, data ->> 'convergence_status' AS status
FROM mention WHERE data IS NOT NULL AND token = 'ConsolidationEvent' AND status IS NOT NULL;

-- The loader fills this, since the schemas are checked outside SQL.
CREATE TABLE payload_fault(
    mention BIGINT, event BIGINT, activity BIGINT, token VARCHAR, problem VARCHAR, advice VARCHAR
);

CREATE VIEW stored_signal AS
SELECT event, token, token_id, addressee FROM signal_row JOIN mention USING (event);

CREATE VIEW delivered AS
SELECT event, delivered_at AS time FROM signal_row WHERE delivered_at IS NOT NULL;
