-- Each entry of `consumed` and `emitted`. Most are a bare name or `{token, id}`; any other keeps
-- its text for details.sql.

CREATE TABLE mention AS
SELECT
    event + 2 * place + is_emitted::INT AS mention,
    event, activity, seq, is_emitted,
    CASE WHEN starts_with(entry, '"') THEN entry ->> '$' ELSE given.token END AS token,
    coalesce(given.id, '') AS token_id,
    coalesce(time, -1) AS time,
    CASE
        WHEN entry IS NULL THEN 'null'
        WHEN entry = '""' OR given.token = '' OR place >= 2048 THEN entry
        WHEN starts_with(entry, '"') THEN NULL
        -- DuckDB wrote the entry with no spaces, so its length shows if it holds anything else.
        WHEN strlen(entry) = 20 + strlen(given.token) + strlen(given.id)
            AND NOT contains(entry, '\') THEN NULL
        ELSE entry
    END AS entry
FROM (
    SELECT *, from_json(entry, '{"token": "VARCHAR", "id": "VARCHAR"}') AS given
    FROM (
        SELECT
            event, activity, seq, time, false AS is_emitted,
            unnest(range(len(consumed))) AS place, unnest(consumed)::VARCHAR AS entry
        FROM logged WHERE len(consumed) > 0 AND fault IS NULL AND shape IS NULL
        UNION ALL
        SELECT
            event, activity, seq, time, true,
            unnest(range(len(emitted))), unnest(emitted)::VARCHAR
        FROM logged WHERE len(emitted) > 0 AND fault IS NULL AND shape IS NULL
    )
)
