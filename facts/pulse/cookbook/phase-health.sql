-- How often does each phase run and fail, and how long does it take?
SELECT
    loop_id, phase_id, count(*) AS runs,
    count(*) FILTER (status IN ('error', 'rolled_back')) AS failures,
    median(ms) AS median_ms, max(ms) AS max_ms
FROM event LEFT JOIN took USING (event)
WHERE position > 0
GROUP BY ALL ORDER BY ALL;
