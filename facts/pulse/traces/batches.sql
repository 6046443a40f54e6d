-- A line that holds an array: each member is a record.

SELECT
    event + (place << 12) AS event, source, NULL AS status,
    CASE WHEN NOT starts_with(line, '{') OR json_exists(line, '$.resourceSpans') OR place = (1 << 20) - 1
        THEN '#object' END AS fault,
    line
FROM (
    SELECT event, source, coalesce(unnest(members), 'null')::VARCHAR AS line,
        least(1 + unnest(range(len(members))), (1 << 20) - 1) AS place
    FROM (SELECT event, source, from_json(raw, '["JSON"]') AS members FROM logged WHERE shape = 'batches')
)
