-- Which loops depend on each substrate?
SELECT address, list(DISTINCT loop_id ORDER BY loop_id) AS loops
FROM substrate JOIN current USING (loop_id, version)
GROUP BY address ORDER BY address;
