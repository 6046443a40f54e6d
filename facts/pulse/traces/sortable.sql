-- Phase events, with the keys that order them in their trace and loop.

CREATE TABLE half_ordered_trace(trace_id VARCHAR, loop_id VARCHAR, by_seq BOOLEAN, by_time BOOLEAN);

CREATE VIEW sortable AS SELECT *, seq AS seq_key, time AS time_key FROM logged WHERE NOT is_signal;
