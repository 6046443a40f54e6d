# Written by `python -m scripts.write_reference`, from the test cases.
# Each document is input that fires one rule.
--- # ack-ahead
trace.jsonl: |
  {"contract": "stream_init.v0", "payload": {"version": "v0", "task_id": "s"}}
  {"contract": "signal.v0", "task_id": "s", "payload": {"version": "v0", "seq": 99, "signal": "ack"}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 0, "ts": 0, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 1, "ts": 90, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 2, "ts": 180, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 3, "ts": 270, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 4, "ts": 360, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 5, "ts": 450, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 6, "ts": 540, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 7, "ts": 630, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 8, "ts": 720, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 9, "ts": 810, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 10, "ts": 900, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 11, "ts": 990, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 12, "ts": 1080, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 13, "ts": 1170, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 14, "ts": 1260, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 15, "ts": 1350, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 16, "ts": 1440, "cost_tokens": 1}}
  {"contract": "signal.v0", "task_id": "s", "payload": {"version": "v0", "seq": 0, "signal": "ack"}}
  {"contract": "signal.v0", "task_id": "s", "payload": {"version": "v0", "seq": 1, "signal": "ack"}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 17, "ts": 1530, "cost_tokens": 1}}
--- # ack-window-exceeded
trace.jsonl: |
  {"contract": "stream_init.v0", "payload": {"version": "v0", "task_id": "s"}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 0, "ts": 0, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 1, "ts": 90, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 2, "ts": 180, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 3, "ts": 270, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 4, "ts": 360, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 5, "ts": 450, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 6, "ts": 540, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 7, "ts": 630, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 8, "ts": 720, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 9, "ts": 810, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 10, "ts": 900, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 11, "ts": 990, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 12, "ts": 1080, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 13, "ts": 1170, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 14, "ts": 1260, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 15, "ts": 1350, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 16, "ts": 1440, "cost_tokens": 1}}
  {"contract": "signal.v0", "task_id": "s", "payload": {"version": "v0", "seq": 0, "signal": "ack"}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 17, "ts": 1530, "cost_tokens": 1}}
--- # budget-loosened
trace.jsonl: |
  {"contract": "render_request.v0", "payload": {"version": "v0", "id": "7c0f1a52-3e9b-4d68-8a21-5b6c9d0e4f13", "intent": "why", "request_id": "r", "budgets": {}}}
  {"contract": "budget", "payload": {"request_id": "r", "by": "ACS", "budgets": {"tokens_max": 2049}}}
--- # burst-too-long
trace.jsonl: |
  {"contract": "stream_init.v0", "payload": {"version": "v0", "task_id": "s", "pacing": "guarded"}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 0, "ts": 1000, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 1, "ts": 1001, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 2, "ts": 1002, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 3, "ts": 1003, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 4, "ts": 1004, "cost_tokens": 1}}
--- # chunk-too-large
trace.jsonl: |
  {"contract": "stream_init.v0", "payload": {"version": "v0", "task_id": "s", "client_caps": {"max_chunk_tokens": 5}}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 0, "ts": 0, "cost_tokens": 6}}
--- # chunk-while-paused
trace.jsonl: |
  {"contract": "stream_init.v0", "payload": {"version": "v0", "task_id": "s"}}
  {"contract": "stream_init.v0", "payload": {"version": "v0", "task_id": "t"}}
  {"contract": "signal.v0", "task_id": "s", "payload": {"version": "v0", "seq": 0, "signal": "pause"}}
  {"contract": "signal.v0", "task_id": "s", "payload": {"version": "v0", "seq": 0, "signal": "viewport"}}
  {"contract": "chunk", "task_id": "t", "payload": {"seq": 0, "ts": 0, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 0, "ts": 0, "cost_tokens": 1}}
--- # invalid-value
trace.jsonl: |
  {"contract": "render_request.v0", "payload": {"version": "v0", "id": "7c0f1a52-3e9b-4d68-8a21-5b6c9d0e4f13", "intent": "why", "request_id": "r", "budgets": {}}}
  {"contract": "render_request.v0", "payload": {"version": "v0", "id": "7c0f1a52-3e9b-4d68-8a21-5b6c9d0e4f13", "intent": 5, "request_id": "r", "budgets": {}}}
  {"contract": "render_context_reply.v0", "payload": {"request_id": "r", "fragments": [{"id": "f0", "lod": "macro", "cost_tokens": 9999}]}}
  {"contract": "stream_init.v0", "payload": {"version": "v0", "task_id": "s", "pacing": 1}}
  {"contract": "signal.v0", "task_id": "s", "payload": {"version": "v0", "seq": 0, "signal": "ack"}}
--- # kv-key-repeated
trace.jsonl: |
  {"contract": "render_request.v0", "payload": {"version": "v0", "id": "7c0f1a52-3e9b-4d68-8a21-5b6c9d0e4f13", "intent": "why", "request_id": "r", "budgets": {}}}
  {"contract": "render_context_reply.v0", "payload": {"request_id": "r", "fragments": [], "kv_policy": {"evict": ["a", "b", "c", "c"], "compress": ["a", "b"], "pin": ["a"]}}}
--- # major-bump-missing
trace.jsonl: |
  {"contract": "schema", "payload": {"name": "s", "version": "v1", "fields": ["a", "b"]}}
  {"contract": "schema", "payload": {"name": "s", "version": "v1.1", "fields": ["a", "c"]}}
--- # minor-bump-missing
trace.jsonl: |
  {"contract": "schema", "payload": {"name": "s", "version": "v1", "fields": ["a"]}}
  {"contract": "schema", "payload": {"name": "s", "version": "v1.0", "fields": ["a", "b"]}}
--- # missing-key
# with -o contract=stream_init.v0
payload.json: |
  {
    "version": "v0"
  }
--- # seq-not-increasing
trace.jsonl: |
  {"contract": "stream_init.v0", "payload": {"version": "v0", "task_id": "s"}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 5, "ts": 450, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 5, "ts": 600, "cost_tokens": 1}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 3, "ts": 700, "cost_tokens": 1}}
  {"contract": "signal.v0", "task_id": "s", "payload": {"version": "v0", "seq": 6, "signal": "ack"}}
--- # text-under-block
trace.jsonl: |
  {"contract": "render_request.v0", "payload": {"version": "v0", "id": "7c0f1a52-3e9b-4d68-8a21-5b6c9d0e4f13", "intent": "why", "request_id": "r", "budgets": {}, "privacy_mode": "block"}}
  {"contract": "render_context_reply.v0", "payload": {"request_id": "r", "fragments": [{"id": "f0", "lod": "macro", "cost_tokens": 1, "text": ""}]}}
  {"contract": "render_context_reply.v0", "payload": {"request_id": "r", "fragments": [{"id": "f0", "lod": "macro", "cost_tokens": 1, "text": "x"}]}}
  {"contract": "stream_init.v0", "payload": {"version": "v0", "task_id": "s"}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 0, "ts": 0, "cost_tokens": 1, "text": "x"}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 1, "ts": 90, "cost_tokens": 1, "text": "x", "request_id": "r"}}
--- # time-budget-exceeded
trace.jsonl: |
  {"contract": "render_request.v0", "payload": {"version": "v0", "id": "7c0f1a52-3e9b-4d68-8a21-5b6c9d0e4f13", "intent": "why", "request_id": "r", "budgets": {}}}
  {"contract": "render_context_reply.v0", "payload": {"request_id": "r", "fragments": [], "metrics": {"planner_ms": 2501}}}
--- # token-budget-exceeded
trace.jsonl: |
  {"contract": "render_request.v0", "payload": {"version": "v0", "id": "7c0f1a52-3e9b-4d68-8a21-5b6c9d0e4f13", "intent": "why", "request_id": "r", "budgets": {"tokens_max": 2}}}
  {"contract": "stream_init.v0", "payload": {"version": "v0", "task_id": "s"}}
  {"contract": "render_context_reply.v0", "payload": {"request_id": "r", "fragments": [{"id": "f0", "lod": "macro", "cost_tokens": 2}]}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 0, "ts": 0, "cost_tokens": 1, "request_id": "r"}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 1, "ts": 90, "cost_tokens": 1, "request_id": "r"}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 2, "ts": 180, "cost_tokens": 1, "request_id": "r"}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 3, "ts": 270, "cost_tokens": 1, "request_id": "r"}}
--- # token-count-mismatch
payload.json: |
  {
    "request_id": "r",
    "fragments": [
      {
        "id": "f0",
        "lod": "macro",
        "cost_tokens": 9999
      }
    ],
    "metrics": {
      "used_tokens": 1
    }
  }
--- # unknown-reference
trace.jsonl: |
  {"contract": "render_context_reply.v0", "payload": {"request_id": "r", "fragments": [{"id": "f0", "lod": "macro", "cost_tokens": 1}], "metrics": {"used_tokens": 2}}}
  {"contract": "chunk", "task_id": "s", "payload": {"seq": 0, "ts": 0, "cost_tokens": 1, "request_id": "r"}}
  {"contract": "render_request.v0", "payload": {"version": "v0", "id": "7c0f1a52-3e9b-4d68-8a21-5b6c9d0e4f13", "intent": "why", "request_id": "r", "budgets": {}}}
  {"contract": "stream_init.v0", "payload": {"version": "v0", "task_id": "s"}}
--- # unsupported-version
trace.jsonl: |
  {"contract": "render_request.v0", "payload": {"version": "v1", "id": "7c0f1a52-3e9b-4d68-8a21-5b6c9d0e4f13", "intent": "why", "request_id": "r", "budgets": {}}}
  {"contract": "render_context_reply.v0", "payload": {"request_id": "r", "fragments": [{"id": "f0", "lod": "macro", "cost_tokens": 9999}]}}
