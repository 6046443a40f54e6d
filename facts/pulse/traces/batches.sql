-- A line that holds an array: each member is a record.

SELECT
    event + (least(place, (1 << 20) - 1) << 12) AS event, source, NULL AS status,
    CASE WHEN NOT starts_with(line, '{')
        OR list_has_any(json_keys(line), ['resourceSpans', 'resource_spans', 'executions'])
    THEN '#object' END AS fault,
    line
FROM (
    SELECT
        event, source, coalesce(unnest(members), 'null')::VARCHAR AS line,
        1 + unnest(range(len(members))) AS place
    FROM (SELECT *, from_json(raw, '["JSON"]') AS members FROM logged WHERE shape = 'batches')
)
