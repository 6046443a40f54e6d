-- Which rules fire most, and in how many loops?
SELECT rule, severity, count(*) AS findings, count(DISTINCT subject) AS subjects
FROM finding
GROUP BY ALL ORDER BY findings DESC, rule;
