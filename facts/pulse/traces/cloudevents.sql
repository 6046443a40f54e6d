-- A bare CloudEvent, in any spelling, as an event that emits one token.

SELECT
    event, source, 'published' AS status,
    CASE
        WHEN type IS NULL THEN 'type'
        WHEN coalesce(as_text(given.id), '') = '' THEN 'id'
        WHEN origin IS NULL THEN 'source'
        WHEN data IS NULL AND given.data_base64 IS NOT NULL THEN 'data_base64'
    END AS fault,
    CASE WHEN fault IS NOT NULL THEN raw ELSE json_merge_patch(named, json_object(
        'event_id', given.id,
        '#id_scope', origin,
        'loop_id', source_part(origin, 1),
        'phase_id', source_part(origin, 2),
        'trace_id', coalesce(
            given.traceid, given.trace_id, trace_of_subject(given.subject), data -> 'trace_id',
            trace_of_parent(given.traceparent)
        ),
        'workspace_id', coalesce(given.workspaceid, given.workspace_id),
        'time', given.time,
        'emitted', [json_object('token', token, 'id', given.id, 'data', data)]
    ))::VARCHAR END AS line
FROM (
    SELECT *, token_of_type(type, origin) AS token
    FROM (
        SELECT
            *, as_text(given.type) AS type, as_text(given.source) AS origin,
            payload_of(given.data, given.data_base64) AS data,
            only_keys(raw, getvariable('where_keys')) AS named
        FROM (
            SELECT event, source, raw, from_json(raw, '{
                "id": "JSON", "type": "JSON", "source": "JSON", "subject": "JSON", "time": "JSON",
                "traceid": "JSON", "trace_id": "JSON", "workspaceid": "JSON",
                "workspace_id": "JSON", "traceparent": "JSON", "data": "JSON", "data_base64": "JSON"
            }') AS given
            FROM logged WHERE shape = 'cloudevents'
        )
    )
)
