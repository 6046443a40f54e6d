-- Takes out the events that repeats.sql or superseded.sql chose.

DELETE FROM logged WHERE event IN (SELECT event FROM dropped);
DELETE FROM mention WHERE event IN (SELECT event FROM dropped);
