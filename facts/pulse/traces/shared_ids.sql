-- A CloudEvent is known by its source and its id together. Where two sources use one id, each token
-- gets its source as part of it. A mention with no source is of the one that its own loop has, if
-- it is an emission; and otherwise it is matched in order, as if it had no id.

CREATE TABLE sourced AS
WITH stated AS (
    SELECT mention, token_id, coalesce(origin, CASE WHEN is_signal THEN id_scope END) AS origin
    FROM detail JOIN logged USING (event) WHERE token_id != ''
),
shared AS (
    SELECT token_id, list(DISTINCT origin) FILTER (origin IS NOT NULL) AS origins
    FROM stated GROUP BY token_id HAVING count(DISTINCT origin) > 1
)
SELECT mention, event, coalesce(mention.token_id || ' from ' || coalesce(
    origin,
    CASE WHEN is_emitted THEN list_filter(
        list_sort(origins), lambda one: source_part(one, 1) = loop_id
    )[1] END
), '') AS token_id
FROM mention JOIN shared USING (token_id) JOIN logged USING (event)
LEFT JOIN stated USING (mention);

UPDATE mention SET token_id = sourced.token_id FROM sourced WHERE mention.mention = sourced.mention;
UPDATE detail SET token_id = sourced.token_id FROM sourced WHERE detail.mention = sourced.mention;
UPDATE signal_row SET token_id = sourced.token_id FROM sourced WHERE signal_row.event = sourced.event;
