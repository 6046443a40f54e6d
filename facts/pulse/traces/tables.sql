-- Where events wait while they are read. Every container is first put into the shape of a JSON
-- phase event, so that events.sql alone decides what a field means.

CREATE TABLE logged (
    event BIGINT,       -- its record's number << 32, plus its place within that record << 12
    shape VARCHAR,      -- for a record still to be reshaped, the file that does it
    raw VARCHAR,        -- and its text
    source VARCHAR,     -- and the name of its file
    fault VARCHAR,      -- the field or the limit that makes it unreadable
    found VARCHAR,      -- what that field holds
    unknown_fields VARCHAR[],
    activity BIGINT,    -- a hash of the next four; the loader makes sure that no two collide
    loop_id VARCHAR,
    version VARCHAR,
    phase_id VARCHAR,
    status VARCHAR,
    is_signal BOOLEAN,
    trace_id VARCHAR,
    is_anonymous BOOLEAN,  -- it has no trace id, and `trace_id` names its file
    seq BIGINT,
    time BIGINT,
    duration_ms DOUBLE,
    workspace_id VARCHAR,
    event_id VARCHAR,
    signature VARCHAR,
    output_hash VARCHAR,
    calls JSON[],
    consumed JSON[],
    emitted JSON[]
);
