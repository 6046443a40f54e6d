-- Each entry of `consumed` and `emitted`: a bare name, `{token, id, data}` or a CloudEvent.

CREATE TABLE mention AS
WITH entry AS (
    SELECT
        event, activity, time, seq, false AS is_emitted,
        unnest(range(len(consumed))) AS place, unnest(consumed)::VARCHAR AS entry
    FROM logged WHERE len(consumed) > 0 AND fault IS NULL AND shape IS NULL
    UNION ALL
    SELECT event, activity, time, seq, true, unnest(range(len(emitted))), unnest(emitted)::VARCHAR
    FROM logged WHERE len(emitted) > 0 AND fault IS NULL AND shape IS NULL
),

parsed AS (
    SELECT
        *,
        -- DuckDB wrote the entry with no spaces, so its length shows if there is anything else in it.
        coalesce(
            starts_with(entry, '"') OR NOT contains(entry, '\') AND strlen(entry)
                = strlen('{"token":"","id":""}') + strlen(given.token) + strlen(given.id),
            false
        ) AS is_plain
    FROM (SELECT *, from_json(entry, '{"token": "VARCHAR", "id": "VARCHAR"}') AS given FROM entry)
),

detailed AS (
    SELECT
        * EXCLUDE (rest),
        rest.type AS type,
        NOT is_plain AND given.token IS NULL AND rest.type IS NOT NULL AS is_cloudevent,
        payload_of(rest.data, rest.data_base64) AS data,
        rest.data_base64 IS NOT NULL AS has_base64,
        coalesce(rest.traceid, rest.trace_id, trace_of_subject(rest.subject)) AS trace_id
    FROM (
        SELECT *, from_json(CASE WHEN NOT is_plain THEN entry END, '{
            "data": "JSON", "data_base64": "JSON", "type": "VARCHAR",
            "trace_id": "JSON", "traceid": "JSON", "subject": "JSON"
        }') AS rest
        FROM parsed
    )
),

named AS (
    SELECT
        *,
        CASE
            WHEN starts_with(entry, '"') THEN entry ->> '$'
            WHEN is_cloudevent THEN token_of_type(type, entry ->> 'source')
            ELSE given.token
        END AS token
    FROM detailed
),

judged AS (
    SELECT
        event, activity, is_emitted, place::INT AS place, seq, token,
        coalesce(given.id, '') AS token_id,
        coalesce(time, -1) AS time,
        data,
        nullif(as_text(coalesce(trace_id, data -> 'trace_id')), '') AS trace_id,
        CASE
            WHEN is_cloudevent AND token IS NULL THEN '#foreign'
            WHEN coalesce(token, '') = '' THEN 'token'
            WHEN is_plain THEN NULL
            WHEN NOT is_cloudevent AND json_type(entry, 'token') != 'VARCHAR' THEN 'token'
            WHEN is_not_an_id(given.id, 'id', entry) THEN 'id'
            WHEN list_unique(json_keys(entry)) < len(json_keys(entry)) THEN '#duplicate'
            WHEN has_base64 AND data IS NULL THEN 'data_base64'
            -- The event and its list are two levels more.
            WHEN is_too_deep('[[' || entry || ']]') OR has_base64 AND is_too_deep(data) THEN '#depth'
        END AS fault
    FROM named
)

-- A use with no time is numbered last, and an emission with none first.
SELECT
    row_number() OVER (
        ORDER BY CASE WHEN is_emitted OR time >= 0 THEN time END, seq, event, is_emitted, place
    ) AS mention,
    * EXCLUDE (seq)
FROM judged
