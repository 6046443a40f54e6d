-- Which phases change a substrate with no policy check?
SELECT loop_id, version, phase_id, slot, operation
FROM effect
ANTI JOIN (FROM phase_field WHERE field = 'policy_check') USING (loop_id, version, phase_id)
WHERE field = 'mutates'
ORDER BY ALL;
