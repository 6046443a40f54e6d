-- How often was each edge taken, in the traces?
WITH taken AS (
    SELECT later.loop_id, later.version, earlier.phase_id AS from_phase, later.phase_id AS to_phase
    FROM next
    JOIN event AS earlier ON earlier.event = next.previous
    JOIN event AS later ON later.event = next.event
)
SELECT loop_id, version, from_phase, to_phase, count(taken.loop_id) AS times
FROM edge LEFT JOIN taken USING (loop_id, version, from_phase, to_phase)
WHERE (loop_id, version) IN (SELECT loop_id, version FROM event)
GROUP BY ALL ORDER BY ALL;
