-- A CloudEvent that is no token. Its `data` may be a phase event, which the envelope completes.

SELECT
    event, source, NULL AS status, NULL AS fault,
    json_merge_patch(
        only_keys(raw, getvariable('named_keys')),
        CASE WHEN json_type(data) = 'OBJECT' THEN data ELSE '{}' END,
        json_object(
            '#event_id', raw -> 'id',
            '#id_scope', raw -> 'source',
            '#time', raw -> 'time',
            '#workspace_id', coalesce(raw -> 'workspaceid', raw -> 'workspace_id'),
            '#trace_id', coalesce(
                raw -> 'traceid', raw -> 'trace_id', trace_of_subject(raw -> 'subject'),
                trace_of_parent(raw -> 'traceparent')
            )
        )
    )::VARCHAR AS line
FROM (
    SELECT *, payload_of(nullif(raw -> 'data', 'null'), raw -> 'data_base64') AS data
    FROM logged WHERE shape = 'wrapped'
)
