-- A row of os-pulse's `signals`, as an event that emits one token.

SELECT
    event, source, 'stored' AS status,
    CASE
        WHEN coalesce(raw ->> 'ce_id', '') = '' THEN 'ce_id'
        WHEN json_valid(raw ->> 'data_json') IS NOT true THEN 'data_json'
        WHEN json_type(raw, 'delivered_at') != 'NULL' AND delivered_at_ns(raw) IS NULL
            THEN 'delivered_at'
    END AS fault,
    CASE WHEN fault IS NOT NULL THEN raw ELSE json_object(
        'event_id', raw -> 'ce_id',
        'loop_id', source_part(raw ->> 'ce_source', 1),
        'phase_id', source_part(raw ->> 'ce_source', 2),
        'trace_id', raw -> 'trace_id',
        'time', coalesce(
            to_json(nullif(raw ->> 'ce_time', '')),
            ns_as_json(TRY_CAST(raw ->> 'received_at' AS BIGINT)::HUGEINT * 1000000000)
        ),
        'emitted', [json_object(
            'token', raw -> 'token_kind', 'id', raw -> 'ce_id', 'data', (raw ->> 'data_json')::JSON
        )]
    )::VARCHAR END AS line
FROM (SELECT event, source, raw FROM logged WHERE shape = 'signals')
