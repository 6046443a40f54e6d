-- Which registered tokens does no loop emit, take or send?
SELECT token FROM token
EXCEPT (SELECT token FROM emits UNION SELECT token FROM takes UNION SELECT token FROM connection)
ORDER BY token;
