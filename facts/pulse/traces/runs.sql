-- A run record of PULSE's loop driver: each of its `executions` is an event of the run.

SELECT
    event + (least(place, (1 << 20) - 1) << 12) AS event, source, NULL AS status,
    CASE WHEN NOT starts_with(member, '{') THEN '#object' END AS fault,
    json_merge_patch(run, member)::VARCHAR AS line
FROM (
    SELECT
        event, source, run, coalesce(unnest(members), 'null')::VARCHAR AS member,
        1 + unnest(range(len(members))) AS place
    FROM (
        SELECT
            event, source, json_extract(raw, '$.executions[*]') AS members,
            only_keys(raw, getvariable('run_keys')) AS run
        FROM logged WHERE shape = 'runs'
    )
)
