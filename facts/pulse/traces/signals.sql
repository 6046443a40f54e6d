-- A row of os-pulse's `signals`, as an event that emits one token.

SELECT
    event, source, 'stored' AS status,
    CASE
        WHEN coalesce(raw ->> 'ce_id', '') = '' THEN 'ce_id'
        WHEN json_valid(payload) IS NOT true THEN 'data_json'
        WHEN json_type(raw, 'delivered_at') != 'NULL' AND delivered_at_ns(raw) IS NULL
            THEN 'delivered_at'
    END AS fault,
    CASE WHEN fault IS NOT NULL THEN raw ELSE json_object(
        'event_id', raw -> 'ce_id',
        '#id_scope', raw -> 'ce_source',
        'loop_id', source_part(raw ->> 'ce_source', 1),
        'phase_id', source_part(raw ->> 'ce_source', 2),
        'trace_id', raw -> 'trace_id',
        'time', coalesce(
            to_json(nullif(raw ->> 'ce_time', '')),
            ns_as_json(TRY_CAST(raw ->> 'received_at' AS BIGINT)::HUGEINT * 1000000000)
        ),
        'emitted', [json_object(
            'token', raw -> 'token_kind', 'id', raw -> 'ce_id', 'data', payload::JSON
        )]
    )::VARCHAR END AS line
FROM (
    SELECT
        event, source, raw,
        -- JavaScript writes half of a surrogate pair where it has cut a text short.
        CASE WHEN json_valid(raw ->> 'data_json') THEN raw ->> 'data_json'
        ELSE regexp_replace(raw ->> 'data_json', '\\ud[89a-f][0-9a-f]{2}', '?', 'gi') END AS payload
    FROM logged WHERE shape = 'signals'
)
