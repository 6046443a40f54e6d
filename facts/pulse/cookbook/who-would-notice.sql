-- Which phases would notice if a loop stopped sending a token?
WITH expecting AS (
    SELECT loop_id, version, phase_id, token FROM takes
    UNION
    SELECT loop_id, version, phase_id, name FROM source WHERE scheme = 'signal'
)
SELECT sent.token, sent.loop_id AS sender, expecting.loop_id AS receiver, phase_id
FROM (FROM connection JOIN current USING (loop_id, version)) AS sent
JOIN (FROM expecting JOIN current USING (loop_id, version)) AS expecting
    ON expecting.loop_id = sent.to_loop AND expecting.token = sent.token
GROUP BY ALL ORDER BY ALL;
