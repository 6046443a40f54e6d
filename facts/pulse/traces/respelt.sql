-- A record with a name for a field that was not seen near the start of its file.

SELECT event, source, NULL AS status, NULL AS fault, raw AS line FROM logged WHERE shape = 'respelt'
