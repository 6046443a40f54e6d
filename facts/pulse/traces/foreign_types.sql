-- A CloudEvent whose type is no token is left to wrapped.sql.

UPDATE logged SET shape = 'wrapped'
WHERE CASE WHEN shape = 'cloudevents' THEN
    as_text(raw -> 'type') IS NOT NULL
    AND token_of_type(as_text(raw -> 'type'), as_text(raw -> 'source')) IS NULL
END
