-- How many of each owner's loops are typed?
SELECT owner, count(*) AS loops, count(*) FILTER (NOT degraded) AS typed
FROM loop JOIN current USING (loop_id, version)
GROUP BY owner ORDER BY owner;
