-- Opens `record(event, source, c0, c1, ...)`, the rows of a table, for events.sql.
-- Python fills in what is in braces.

opened AS (
    SELECT
        *,
        NULL::VARCHAR AS shape, NULL::VARCHAR AS raw, NULL::VARCHAR AS signal_status,
        NULL::VARCHAR AS flaw,
        nullif(list_filter([{columns_unread}]::VARCHAR[], lambda name: name IS NOT NULL), [])
            AS unknown_fields,
        CASE WHEN is_sampled(event) THEN json_object({columns})::VARCHAR END AS sample
    FROM (
{records}
    )
)
