-- Who sends each token, and to whom?
SELECT token, loop_id AS sender, emit_phase, to_loop AS receiver
FROM connection JOIN current USING (loop_id, version)
ORDER BY ALL;
