-- Which loops does each loop reach, by any chain of connections?
WITH RECURSIVE
    link AS (SELECT loop_id, to_loop FROM connection JOIN current USING (loop_id, version)),
    reach AS (
        FROM link
        UNION
        SELECT reach.loop_id, link.to_loop FROM reach JOIN link ON link.loop_id = reach.to_loop
    )
SELECT loop_id, list(to_loop ORDER BY to_loop) AS reaches
FROM reach WHERE to_loop != loop_id
GROUP BY loop_id ORDER BY loop_id;
