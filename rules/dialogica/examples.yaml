# Written by `python -m scripts.write_reference`, from the test cases.
# Each document is input that fires one rule.
--- # bad-turn-type
log.jsonl: |
  {"call": "/loop/start", "sender": "a", "header": {"pulse_n": 10, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc"}}
  {"turn_id": "t2", "call": "/turn", "sender": "a", "ciphertext": "", "header": {"pulse_n": 20, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc", "p_token": "", "turn_type": ""}}
  {"turn_id": "t3", "call": "/turn", "sender": "a", "ciphertext": "", "header": {"pulse_n": 30, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc", "p_token": "", "turn_type": "\u00e9"}}
  {"turn_id": "t4", "call": "/turn", "sender": "a", "ciphertext": "", "header": {"pulse_n": 40, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc", "p_token": "", "turn_type": "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"}}
--- # duplicate-pulse
log.jsonl: |
  {"call": "/loop/start", "sender": "a", "header": {"pulse_n": 10, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc"}}
  {"turn_id": "t2", "call": "/turn", "sender": "a", "ciphertext": "", "header": {"pulse_n": 20, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc", "p_token": ""}}
  {"turn_id": "t3", "call": "/turn", "sender": "a", "ciphertext": "", "header": {"pulse_n": 10, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc", "p_token": ""}}
--- # loop-not-started
log.jsonl: |
  {"turn_id": "t1", "call": "/turn", "sender": "a", "ciphertext": "", "header": {"pulse_n": 10, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc", "p_token": ""}}
  {"call": "/loop/start", "sender": "a", "header": {"pulse_n": 20, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc"}}
  {"turn_id": "t1", "call": "/turn", "sender": "a", "ciphertext": "", "header": {"pulse_n": 30, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc", "p_token": ""}}
--- # loop-started-twice
log.jsonl: |
  {"call": "/loop/start", "sender": "a", "header": {"pulse_n": 10, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc"}}
  {"call": "/loop/start", "sender": "x", "header": {"pulse_n": 99, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["x"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc"}}
  {"turn_id": "t3", "call": "/turn", "sender": "a", "ciphertext": "", "header": {"pulse_n": 30, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc", "p_token": ""}}
--- # malformed-field
log.jsonl: |
  {"call": "/loop/start", "sender": "a", "header": {"pulse_n": 10, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc"}}
  {"call": "/loop/stop"}
  {"turn_id": "t3", "call": "/turn", "sender": "a", "ciphertext": "", "header": {"pulse_n": true, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc", "p_token": ""}}
  {"turn_id": "t4", "call": "/turn", "sender": "a", "ciphertext": "", "header": {"pulse_n": -1, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc", "p_token": ""}}
  {"turn_id": "t5", "call": "/turn", "sender": "a", "ciphertext": "", "header": {"pulse_n": 18446744073709551616, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc", "p_token": ""}}
  {"turn_id": "t6", "call": "/turn", "sender": "a", "ciphertext": "", "header": {"pulse_n": 60, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc\n", "p_token": ""}}
  {"turn_id": "t7", "call": "/turn", "sender": "", "ciphertext": "", "header": {"pulse_n": 70, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc", "p_token": ""}}
  {"turn_id": "t8", "call": "/turn", "sender": "a", "ciphertext": "", "role": 5, "header": {"pulse_n": 80, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc", "p_token": ""}}
--- # malformed-signature
log.jsonl: |
  {"call": "/loop/start", "sender": "a", "header": {"pulse_n": 10, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc", "moderator_sig": ""}}
  {"turn_id": "t2", "call": "/turn", "sender": "a", "ciphertext": "", "header": {"pulse_n": 20, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc", "p_token": "", "moderator_sig": "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=="}}
  {"call": "witness", "turn_id": "t2", "witness_sig": "\u00e9"}
--- # misplaced-delta
log.jsonl: |
  {"call": "/loop/start", "sender": "a", "header": {"pulse_n": 10, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc"}}
  {"turn_id": "t2", "call": "/turn", "sender": "a", "ciphertext": "", "header": {"pulse_n": 20, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc", "p_token": "", "participants_delta": ["b"]}}
  {"turn_id": "t3", "call": "/turn", "sender": "b", "ciphertext": "", "header": {"pulse_n": 30, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc", "p_token": ""}}
--- # missing-field
log.jsonl: |
  {"call": "/loop/start", "sender": "a", "header": {"pulse_n": 10, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc"}}
  {"turn_id": "t2", "call": "/turn", "sender": "a", "ciphertext": null, "header": {"pulse_n": 99, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc", "p_token": null}}
  {"turn_id": "t3", "call": "/turn", "sender": "a", "ciphertext": "", "header": {"pulse_n": 30, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc", "p_token": ""}}
--- # participants-mismatch
log.jsonl: |
  {"call": "/loop/start", "sender": "a", "header": {"pulse_n": 10, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc"}}
  {"turn_id": "t2", "call": "/turn", "sender": "a", "ciphertext": "", "header": {"pulse_n": 20, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b", "c"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc", "p_token": ""}}
--- # party-limit-exceeded
log.jsonl: |
  {"call": "/loop/start", "sender": "a", "header": {"pulse_n": 10, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b", "c"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc"}}
  {"turn_id": "t2", "call": "/turn", "sender": "a", "ciphertext": "", "header": {"pulse_n": 20, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b", "c"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc", "p_token": ""}}
  {"call": "/loop/role", "sender": "a", "pub_key": "c", "role": "participant", "header": {"pulse_n": 30, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b", "c"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc"}}
--- # repeated-delta-key
log.jsonl: |
  {"call": "/loop/start", "sender": "a", "header": {"pulse_n": 10, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc"}}
  {"call": "/loop/participants", "sender": "a", "header": {"pulse_n": 20, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc", "participants_delta": ["b", "b"]}}
--- # sender-not-member
log.jsonl: |
  {"call": "/loop/start", "sender": "a", "header": {"pulse_n": 10, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc"}}
  {"call": "/loop/participants", "sender": "a", "header": {"pulse_n": 20, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc", "participants_delta": ["a"]}}
  {"call": "/loop/role", "sender": "a", "pub_key": "w", "role": "witness", "header": {"pulse_n": 30, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc"}}
  {"turn_id": "t4", "call": "/turn", "sender": "a", "ciphertext": "", "header": {"pulse_n": 40, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc", "p_token": ""}}
--- # stale-pulse
log.jsonl: |
  {"call": "/loop/start", "sender": "a", "header": {"pulse_n": 9223372036854775807, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc"}}
  {"turn_id": "t2", "call": "/turn", "sender": "a", "ciphertext": "", "header": {"pulse_n": 18446744073709551615, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc", "p_token": ""}}
  {"call": "/loop/start", "sender": "a", "header": {"pulse_n": 0, "loop_id": "bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc"}}
  {"turn_id": "t4", "call": "/turn", "sender": "a", "ciphertext": "", "header": {"pulse_n": 18446744073709551614, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc", "p_token": "", "note": ":"}}
--- # turn-id-reused
log.jsonl: |
  {"call": "/loop/start", "sender": "a", "header": {"pulse_n": 10, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc"}}
  {"turn_id": "t2", "call": "/turn", "sender": "a", "ciphertext": "", "header": {"pulse_n": 20, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc", "p_token": ""}}
  {"call": "/loop/start", "sender": "a", "header": {"pulse_n": 30, "loop_id": "bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc"}}
  {"turn_id": "t2", "call": "/turn", "sender": "z", "ciphertext": "", "header": {"pulse_n": 40, "loop_id": "bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc", "p_token": ""}}
--- # unauthorized-role
log.jsonl: |
  {"call": "/loop/start", "sender": "c", "header": {"pulse_n": 10, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc"}}
  {"call": "/loop/ruleset", "sender": "c", "header": {"pulse_n": 20, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc", "ruleset_cid": "", "roles": {"c": "participant"}}}
--- # unauthorized-role-change
log.jsonl: |
  {"call": "/loop/start", "sender": "a", "header": {"pulse_n": 10, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc"}}
  {"call": "/loop/role", "sender": "b", "pub_key": "c", "role": "participant", "header": {"pulse_n": 20, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc"}}
--- # unexpected-signature
log.jsonl: |
  {"call": "/loop/start", "sender": "a", "header": {"pulse_n": 10, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc", "roles": {"m": "moderator"}}}
  {"call": "/loop/role", "sender": "a", "pub_key": "m", "role": "witness", "header": {"pulse_n": 20, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc"}}
  {"turn_id": "t3", "call": "/turn", "sender": "a", "ciphertext": "", "header": {"pulse_n": 30, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc", "p_token": "", "moderator_sig": "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=="}}
--- # unknown-turn
log.jsonl: |
  {"call": "/loop/start", "sender": "a", "header": {"pulse_n": 10, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc"}}
  {"call": "witness", "turn_id": "t3", "witness_sig": "bad"}
  {"turn_id": "t3", "call": "/turn", "sender": "a", "ciphertext": "", "header": {"pulse_n": 30, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc", "p_token": ""}}
--- # unsigned-turn
log.jsonl: |
  {"call": "/loop/start", "sender": "a", "header": {"pulse_n": 10, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc"}}
  {"call": "/loop/role", "sender": "a", "pub_key": "m", "role": "moderator", "header": {"pulse_n": 20, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc"}}
  {"turn_id": "t3", "call": "/turn", "sender": "a", "ciphertext": "", "header": {"pulse_n": 30, "loop_id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "participants": ["a", "b"], "merkle_tip": "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc", "p_token": ""}}
