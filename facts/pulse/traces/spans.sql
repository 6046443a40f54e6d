-- OTLP/JSON. A span with `pulse.phase_id` is a phase event, and any other field of an event may be
-- given as `pulse.FIELD`, on the span or on its resource.

WITH resource AS (
    SELECT
        event, source, number,
        pulse_fields(json_extract(resource, '$.resource.attributes[*]')) AS shared,
        json_extract(resource, '$.scopeSpans[*].spans[*]')
            || json_extract(resource, '$.instrumentationLibrarySpans[*].spans[*]') AS spans
    FROM (
        SELECT event, source, unnest(resources) AS resource, unnest(range(len(resources))) AS number
        FROM (
            SELECT event, source, json_extract(raw, '$.resourceSpans[*]') AS resources
            FROM logged WHERE shape = 'spans'
        )
    )
),

numbered AS (
    SELECT
        event, source, shared, spans,
        sum(len(spans)) OVER (PARTITION BY event ORDER BY number)::BIGINT - len(spans) AS before
    FROM resource
),

span AS (
    SELECT
        event + (least(place, (1 << 20) - 1) << 12) AS event, source, shared, span,
        pulse_fields(json_extract(span, '$.attributes[*]')) AS own,
        nullif(TRY_CAST(span ->> 'startTimeUnixNano' AS UBIGINT), 0) AS started,
        TRY_CAST(span ->> 'endTimeUnixNano' AS UBIGINT) AS ended
    FROM (
        SELECT
            event, source, shared, coalesce(unnest(spans), 'null') AS span,
            before + 1 + unnest(range(len(spans))) AS place
        FROM numbered
    )
)

SELECT
    event, source, NULL AS status,
    CASE
        WHEN fields IS NULL OR NOT starts_with(span, '{') THEN '#span'
        WHEN NOT json_exists(fields, 'phase_id') THEN '#foreign'
        WHEN time IS NULL AND coalesce(span ->> 'startTimeUnixNano', '0') != '0'
            THEN 'startTimeUnixNano'
        WHEN coalesce(span ->> 'endTimeUnixNano', '0') != '0'
            AND coalesce(ended < started, ended IS NULL) THEN 'endTimeUnixNano'
    END AS fault,
    CASE WHEN fault IS NOT NULL THEN span ELSE json_merge_patch(
        json_object(
            -- OTLP asks for hex, but protobuf's own JSON writer gives base64.
            'trace_id', CASE WHEN regexp_full_match(span ->> 'traceId', '[A-Za-z0-9+/]{21}[AQgw]==')
                THEN to_json(lower(hex(from_base64(span ->> 'traceId')))) ELSE span -> 'traceId' END,
            'time', time,
            'duration_ms', CASE WHEN ended >= started THEN (ended - started) / 1e6 END,
            'status', CASE WHEN (span ->> '$.status.code') IN ('2', 'STATUS_CODE_ERROR')
                THEN 'error' END
        ),
        fields,
        json_object(
            'calls', attribute_list(fields -> 'calls'),
            'consumed', attribute_list(fields -> 'consumed'),
            'emitted', attribute_list(fields -> 'emitted')
        )
    ) END::VARCHAR AS line
FROM (
    SELECT
        *, ns_as_json(started) AS time,
        CASE WHEN json_valid(own) AND json_valid(shared) THEN json_merge_patch(shared, own) END
            AS fields
    FROM span
)

UNION ALL

SELECT event, source, NULL, 'resourceSpans', raw
FROM logged WHERE CASE WHEN shape = 'spans' THEN json_type(raw, 'resourceSpans') != 'ARRAY' END
