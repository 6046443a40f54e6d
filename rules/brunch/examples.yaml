# Written by `python -m scripts.write_reference`, from the test cases.
# Each document is input that fires one rule.
--- # below-required-precision
plugin.md: |
  Version: `ferry/1`
  ## Purpose
  ## Kinds
  | # | kind | what it is | projects to |
  |---|---|---|---|
  | 1 | `objective` | a question | a measure |
  | 2 | `boat` | a vessel | a resource |
  ## Must know
  | kind | slot | precision | "not applicable" allowed | why the model needs it |
  |---|---|---|---|---|
  | `objective` | needs | at least 1 | no | scope |
  | `boat` | speed | range | no | time |
  | `boat` | crew | at least 2 | yes | staff |

  Static floor: at least one `objective` and at least 1 `boat`.
  ## Patterns
  | id | when | ask |
  |---|---|---|
  | P1 | a `boat` has gaps | How was the last crossing? |
  | P2 | always | What else? |
  ## Moves
  ## Deliverable
store.json: |
  {"captures": [{"id": "o", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "objective", "node": "o", "slot": "needs", "assertion": {"value": ["boat:a"]}, "precision": "named"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}, {"id": "c", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "boat", "node": "a", "slot": "crew", "assertion": {"value": ["x", "y"]}, "precision": "named"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}, {"id": "s", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "boat", "node": "a", "slot": "speed", "assertion": {"value": 5}, "precision": "number"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}], "issues": [], "events": []}
--- # inadmissible-status
# with -o accept=explicit,inferred
plugin.md: |
  Version: `ferry/1`
  ## Purpose
  ## Kinds
  | # | kind | what it is | projects to |
  |---|---|---|---|
  | 1 | `objective` | a question | a measure |
  | 2 | `boat` | a vessel | a resource |
  ## Must know
  | kind | slot | precision | "not applicable" allowed | why the model needs it |
  |---|---|---|---|---|
  | `objective` | needs | at least 1 | no | scope |
  | `boat` | speed | range | no | time |
  | `boat` | crew | at least 2 | yes | staff |

  Static floor: at least one `objective` and at least 1 `boat`.
  ## Patterns
  | id | when | ask |
  |---|---|---|
  | P1 | a `boat` has gaps | How was the last crossing? |
  | P2 | always | What else? |
  ## Moves
  ## Deliverable
store.json: |
  {"captures": [{"id": "o", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "objective", "node": "o", "slot": "needs", "assertion": {"value": ["boat:a"]}, "precision": "named"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}, {"id": "c", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "boat", "node": "a", "slot": "crew", "assertion": {"value": ["x", "y"]}, "precision": "named"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}, {"id": "s", "confidence": "firm", "epistemicStatus": "tentative", "content": {"value": {"type": "slot-asserted", "kind": "boat", "node": "a", "slot": "speed", "assertion": {"value": null}, "precision": "range"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}, {"id": "t", "confidence": "firm", "epistemicStatus": "inferred", "content": {"value": {"type": "slot-asserted", "kind": "boat", "node": "a", "slot": "speed", "assertion": {"value": null}, "precision": "range"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}], "issues": [], "events": []}
--- # inconsistent-store
plugin.md: |
  Version: `ferry/1`
  ## Purpose
  ## Kinds
  | # | kind | what it is | projects to |
  |---|---|---|---|
  | 1 | `objective` | a question | a measure |
  | 2 | `boat` | a vessel | a resource |
  ## Must know
  | kind | slot | precision | "not applicable" allowed | why the model needs it |
  |---|---|---|---|---|
  | `objective` | needs | at least 1 | no | scope |
  | `boat` | speed | range | no | time |
  | `boat` | crew | at least 2 | yes | staff |

  Static floor: at least one `objective` and at least 1 `boat`.
  ## Patterns
  | id | when | ask |
  |---|---|---|
  | P1 | a `boat` has gaps | How was the last crossing? |
  | P2 | always | What else? |
  ## Moves
  ## Deliverable
store.json: |
  {"captures": [{"id": "o", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "objective", "node": "o", "slot": "needs", "assertion": {"value": ["boat:a"]}, "precision": "named"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}, {"id": "c", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "boat", "node": "a", "slot": "crew", "assertion": {"value": ["x", "y"]}, "precision": "named"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}], "issues": [{"id": "i", "type": "missing", "references": ["o", "o"], "origin": {"type": "harness"}, "canDefault": false}], "events": []}
--- # malformed-plugin
plugin.md: |
  Version: `ferry/1`
  ## Purpose
  ## Kinds
  | # | kind | what it is | projects to |
  |---|---|---|---|
  | 1 | `objective` | a question | a measure |
  | 2 | `boat` | a vessel | a resource |
  ## Must know
  | kind | slot | precision | "not applicable" allowed | why the model needs it |
  |---|---|---|---|---|
  | `objective` | needs | at least 1 | no | scope |
  | `boat` | speed | range | no | time |
  | `boat` | crew | at least 2 | yes | staff |

  Static floor: at least one `objective` and at least 1 `boat`.
  ## Patterns
  ## Moves
  ## Deliverable
store.json: |
  {"captures": 5}
--- # malformed-store
plugin.md: |
  Version: `ferry/1`
  ## Purpose
  ## Kinds
  | # | kind | what it is | projects to |
  |---|---|---|---|
  | 1 | `objective` | a question | a measure |
  | 2 | `boat` | a vessel | a resource |
  ## Must know
  | kind | slot | precision | "not applicable" allowed | why the model needs it |
  |---|---|---|---|---|
  | `objective` | needs | at least 1 | no | scope |
  | `boat` | speed | range | no | time |
  | `boat` | crew | at least 2 | yes | staff |

  Static floor: at least one `objective` and at least 1 `boat`.
  ## Patterns
  | id | when | ask |
  |---|---|---|
  | P1 | a `boat` has gaps | How was the last crossing? |
  | P2 | always | What else? |
  ## Moves
  ## Deliverable
store.json: |
  {"captures": [{"id": "o", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "objective", "node": "o", "slot": "needs", "assertion": {"value": ["boat:a"]}, "precision": "named"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}, {"id": "c", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "boat", "node": "a", "slot": "crew", "assertion": {"value": ["x", "y"]}, "precision": "named"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}], "issues": [], "events": [{"id": "e", "type": "retraction", "captureId": "c", "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user-affordance-payload"}]}]}
--- # missing-evidence
# with -o accept=explicit,defaulted
plugin.md: |
  Version: `ferry/1`
  ## Purpose
  ## Kinds
  | # | kind | what it is | projects to |
  |---|---|---|---|
  | 1 | `objective` | a question | a measure |
  | 2 | `boat` | a vessel | a resource |
  ## Must know
  | kind | slot | precision | "not applicable" allowed | why the model needs it |
  |---|---|---|---|---|
  | `objective` | needs | at least 1 | no | scope |
  | `boat` | speed | range | no | time |
  | `boat` | crew | at least 2 | yes | staff |

  Static floor: at least one `objective` and at least 1 `boat`.
  ## Patterns
  | id | when | ask |
  |---|---|---|
  | P1 | a `boat` has gaps | How was the last crossing? |
  | P2 | always | What else? |
  ## Moves
  ## Deliverable
store.json: |
  {"captures": [{"id": "o", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "objective", "node": "o", "slot": "needs", "assertion": {"value": ["boat:a"]}, "precision": "named"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}, {"id": "c", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "boat", "node": "a", "slot": "crew", "assertion": {"value": ["x", "y"]}, "precision": "named"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}, {"id": "s", "confidence": "firm", "epistemicStatus": "defaulted", "content": {"value": {"type": "slot-asserted", "kind": "boat", "node": "a", "slot": "speed", "assertion": {"value": 5}, "precision": "range"}}, "basis": {"type": "declared-default", "description": "usual"}}], "issues": [], "events": []}
--- # no-selected-slot
plugin.md: |
  Version: `ferry/1`
  ## Purpose
  ## Kinds
  | # | kind | what it is | projects to |
  |---|---|---|---|
  | 1 | `objective` | a question | a measure |
  | 2 | `boat` | a vessel | a resource |
  ## Must know
  | kind | slot | precision | "not applicable" allowed | why the model needs it |
  |---|---|---|---|---|
  | `objective` | needs | at least 1 | no | scope |
  | `boat` | speed | range | no | time |
  | `boat` | crew | at least 2 | yes | staff |

  Static floor: at least one `objective` and at least 1 `boat`.
  ## Patterns
  | id | when | ask |
  |---|---|---|
  | P1 | a `boat` has gaps | How was the last crossing? |
  | P2 | always | What else? |
  ## Moves
  ## Deliverable
store.json: |
  {"captures": [{"id": "o", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "objective", "node": "o", "slot": "needs", "assertion": {"value": ["boat:a"]}, "precision": "named"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}, {"id": "c", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "boat", "node": "a", "slot": "crew", "assertion": {"value": ["x", "y"]}, "precision": "named"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}, {"id": "s", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "boat", "node": "a", "slot": "speed", "assertion": {"value": {}}, "precision": "named"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}], "issues": [], "events": []}
--- # open-conflict
plugin.md: |
  Version: `ferry/1`
  ## Purpose
  ## Kinds
  | # | kind | what it is | projects to |
  |---|---|---|---|
  | 1 | `objective` | a question | a measure |
  | 2 | `boat` | a vessel | a resource |
  ## Must know
  | kind | slot | precision | "not applicable" allowed | why the model needs it |
  |---|---|---|---|---|
  | `objective` | needs | at least 1 | no | scope |
  | `boat` | speed | range | no | time |
  | `boat` | crew | at least 2 | yes | staff |

  Static floor: at least one `objective` and at least 1 `boat`.
  ## Patterns
  | id | when | ask |
  |---|---|---|
  | P1 | a `boat` has gaps | How was the last crossing? |
  | P2 | always | What else? |
  ## Moves
  ## Deliverable
store.json: |
  {"captures": [{"id": "o", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "objective", "node": "o", "slot": "needs", "assertion": {"value": ["boat:a"]}, "precision": "named"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}, {"id": "c", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "boat", "node": "a", "slot": "crew", "assertion": {"value": ["x", "y"]}, "precision": "named"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}, {"id": "z", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "boat", "node": "a", "slot": "speed", "assertion": {"value": 5}, "precision": "range"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}, {"id": "b", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "boat", "node": "a", "slot": "speed", "assertion": {"value": 5}, "precision": "spread"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}], "issues": [], "events": []}
--- # succession-cycle
plugin.md: |
  Version: `ferry/1`
  ## Purpose
  ## Kinds
  | # | kind | what it is | projects to |
  |---|---|---|---|
  | 1 | `objective` | a question | a measure |
  | 2 | `boat` | a vessel | a resource |
  ## Must know
  | kind | slot | precision | "not applicable" allowed | why the model needs it |
  |---|---|---|---|---|
  | `objective` | needs | at least 1 | no | scope |
  | `boat` | speed | range | no | time |
  | `boat` | crew | at least 2 | yes | staff |

  Static floor: at least one `objective` and at least 1 `boat`.
  ## Patterns
  | id | when | ask |
  |---|---|---|
  | P1 | a `boat` has gaps | How was the last crossing? |
  | P2 | always | What else? |
  ## Moves
  ## Deliverable
store.json: |
  {"captures": [{"id": "o", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "objective", "node": "o", "slot": "needs", "assertion": {"value": ["boat:a"]}, "precision": "named"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}, {"id": "c", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "boat", "node": "a", "slot": "crew", "assertion": {"value": ["x", "y"]}, "precision": "named"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}, {"id": "s", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "boat", "node": "a", "slot": "speed", "assertion": {"value": 5}, "precision": "range"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}], "supersedes": "s"}], "issues": [], "events": []}
--- # too-few-items
plugin.md: |
  Version: `ferry/1`
  ## Purpose
  ## Kinds
  | # | kind | what it is | projects to |
  |---|---|---|---|
  | 1 | `objective` | a question | a measure |
  | 2 | `boat` | a vessel | a resource |
  ## Must know
  | kind | slot | precision | "not applicable" allowed | why the model needs it |
  |---|---|---|---|---|
  | `objective` | needs | at least 1 | no | scope |
  | `boat` | speed | range | no | time |
  | `boat` | crew | at least 2 | yes | staff |

  Static floor: at least one `objective` and at least 1 `boat`.
  ## Patterns
  | id | when | ask |
  |---|---|---|
  | P1 | a `boat` has gaps | How was the last crossing? |
  | P2 | always | What else? |
  ## Moves
  ## Deliverable
store.json: |
  {"captures": [{"id": "o", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "objective", "node": "o", "slot": "needs", "assertion": {"value": ["boat:a"]}, "precision": "named"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}, {"id": "s", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "boat", "node": "a", "slot": "speed", "assertion": {"value": 5}, "precision": "range"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}, {"id": "c", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "boat", "node": "a", "slot": "crew", "assertion": {"value": "x, y"}, "precision": "range"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}], "issues": [], "events": []}
--- # too-few-nodes
plugin.md: |
  Version: `ferry/1`
  ## Purpose
  ## Kinds
  | # | kind | what it is | projects to |
  |---|---|---|---|
  | 1 | `objective` | a question | a measure |
  | 2 | `boat` | a vessel | a resource |
  ## Must know
  | kind | slot | precision | "not applicable" allowed | why the model needs it |
  |---|---|---|---|---|
  | `objective` | needs | at least 1 | no | scope |
  | `boat` | speed | range | no | time |
  | `boat` | crew | at least 2 | yes | staff |

  Static floor: at least one `objective` and at least 1 `boat`.
  ## Patterns
  | id | when | ask |
  |---|---|---|
  | P1 | a `boat` has gaps | How was the last crossing? |
  | P2 | always | What else? |
  ## Moves
  ## Deliverable
store.json: |
  {"captures": [], "issues": [], "events": []}
--- # unaccepted-absence
plugin.md: |
  Version: `ferry/1`
  ## Purpose
  ## Kinds
  | # | kind | what it is | projects to |
  |---|---|---|---|
  | 1 | `objective` | a question | a measure |
  | 2 | `boat` | a vessel | a resource |
  ## Must know
  | kind | slot | precision | "not applicable" allowed | why the model needs it |
  |---|---|---|---|---|
  | `objective` | needs | at least 1 | no | scope |
  | `boat` | speed | range | no | time |
  | `boat` | crew | at least 2 | yes | staff |

  Static floor: at least one `objective` and at least 1 `boat`.
  ## Patterns
  | id | when | ask |
  |---|---|---|
  | P1 | a `boat` has gaps | How was the last crossing? |
  | P2 | always | What else? |
  ## Moves
  ## Deliverable
store.json: |
  {"captures": [{"id": "o", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "objective", "node": "o", "slot": "needs", "assertion": {"value": ["boat:a"]}, "precision": "named"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}, {"id": "s", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "boat", "node": "a", "slot": "speed", "assertion": {"absence": "not-applicable"}}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}, {"id": "c", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "boat", "node": "a", "slot": "crew", "assertion": {"absence": "explicitly-absent"}}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}], "issues": [], "events": []}
--- # unaddressed
plugin.md: |
  Version: `ferry/1`
  ## Purpose
  ## Kinds
  | # | kind | what it is | projects to |
  |---|---|---|---|
  | 1 | `objective` | a question | a measure |
  | 2 | `boat` | a vessel | a resource |
  ## Must know
  | kind | slot | precision | "not applicable" allowed | why the model needs it |
  |---|---|---|---|---|
  | `objective` | needs | named | no | scope |
  | `boat` | speed | range | no | time |
  | `boat` | crew | at least 2 | yes | staff |

  Static floor: at least one `objective` and at least 1 `boat`.
  ## Patterns
  | id | when | ask |
  |---|---|---|
  | P1 | a `boat` has gaps | How was the last crossing? |
  | P2 | always | What else? |
  ## Moves
  ## Deliverable
store.json: |
  {"captures": [{"id": "c", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "boat", "node": "a", "slot": "crew", "assertion": {"value": ["x", "y"]}, "precision": "named"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}, {"id": "o", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "objective", "node": "o", "slot": "needs", "assertion": {"value": "x"}, "precision": "spelled out"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}], "issues": [], "events": []}
--- # unmapped-capture
plugin.md: |
  Version: `ferry/1`
  ## Purpose
  ## Kinds
  | # | kind | what it is | projects to |
  |---|---|---|---|
  | 1 | `objective` | a question | a measure |
  | 2 | `boat` | a vessel | a resource |
  ## Must know
  | kind | slot | precision | "not applicable" allowed | why the model needs it |
  |---|---|---|---|---|
  | `objective` | needs | at least 1 | no | scope |
  | `boat` | speed | range | no | time |
  | `boat` | crew | at least 2 | yes | staff |

  Static floor: at least one `objective` and at least 1 `boat`.
  ## Patterns
  | id | when | ask |
  |---|---|---|
  | P1 | a `boat` has gaps | How was the last crossing? |
  | P2 | always | What else? |
  ## Moves
  ## Deliverable
store.json: |
  {"captures": [{"id": "o", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "objective", "node": "o", "slot": "needs", "assertion": {"value": ["boat:a"]}, "precision": "named"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}, {"id": "c", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "boat", "node": "a", "slot": "crew", "assertion": {"value": ["x", "y"]}, "precision": "named"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}, {"id": "s", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "boat", "node": "a", "slot": "speed", "assertion": {"value": 5}, "precision": "range"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}, {"id": "t", "confidence": "firm", "epistemicStatus": "explicit", "content": {"absence": "declined"}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}, {"id": "u", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": "prose"}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}, {"id": "v", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "boat", "node": "b", "slot": "colour", "assertion": {"value": 1}, "precision": "range"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}, {"id": "w", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "boat", "node": "", "slot": "speed", "assertion": {"value": 1}, "precision": "range"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}, {"id": "x", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "boat", "node": "a", "slot": "speed", "assertion": {"value": 1}, "precision": "at least 2"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}, {"id": "y", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": 1}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}, {"id": "z", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "boat", "node": "a", "slot": "speed", "assertion": {"value": 5}, "precision": "range"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}], "supersedes": "y"}], "issues": [], "events": []}
--- # unresolved-divergence
plugin.md: |
  Version: `ferry/1`
  ## Purpose
  ## Kinds
  | # | kind | what it is | projects to |
  |---|---|---|---|
  | 1 | `objective` | a question | a measure |
  | 2 | `boat` | a vessel | a resource |
  ## Must know
  | kind | slot | precision | "not applicable" allowed | why the model needs it |
  |---|---|---|---|---|
  | `objective` | needs | at least 1 | no | scope |
  | `boat` | speed | range | no | time |
  | `boat` | crew | at least 2 | yes | staff |

  Static floor: at least one `objective` and at least 1 `boat`.
  ## Patterns
  | id | when | ask |
  |---|---|---|
  | P1 | a `boat` has gaps | How was the last crossing? |
  | P2 | always | What else? |
  ## Moves
  ## Deliverable
store.json: |
  {"captures": [{"id": "o", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "objective", "node": "o", "slot": "needs", "assertion": {"value": ["boat:a"]}, "precision": "named"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}, {"id": "c", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "boat", "node": "a", "slot": "crew", "assertion": {"value": ["x", "y"]}, "precision": "named"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}, {"id": "s", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "boat", "node": "a", "slot": "speed", "assertion": {"value": 5}, "precision": "range", "sourceRegime": "prescribed"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}, {"id": "t", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "boat", "node": "a", "slot": "speed", "assertion": {"value": 5}, "precision": "range", "sourceRegime": "practiced"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}], "issues": [], "events": []}
--- # unsupported-objective
plugin.md: |
  Version: `ferry/1`
  ## Purpose
  ## Kinds
  | # | kind | what it is | projects to |
  |---|---|---|---|
  | 1 | `objective` | a question | a measure |
  | 2 | `boat` | a vessel | a resource |
  ## Must know
  | kind | slot | precision | "not applicable" allowed | why the model needs it |
  |---|---|---|---|---|
  | `objective` | needs | at least 1 | no | scope |
  | `boat` | speed | range | no | time |
  | `boat` | crew | at least 2 | yes | staff |

  Static floor: at least one `objective` and at least 1 `boat`.
  ## Patterns
  | id | when | ask |
  |---|---|---|
  | P1 | a `boat` has gaps | How was the last crossing? |
  | P2 | always | What else? |
  ## Moves
  ## Deliverable
store.json: |
  {"captures": [{"id": "c", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "boat", "node": "a", "slot": "crew", "assertion": {"value": ["x", "y"]}, "precision": "named"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}, {"id": "o", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "objective", "node": "o", "slot": "needs", "assertion": {"value": ["boat:A", 5]}, "precision": "range"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}], "issues": [], "events": []}
--- # version-mismatch
plugin.md: |
  Version: `ferry/1`
  ## Purpose
  ## Kinds
  | # | kind | what it is | projects to |
  |---|---|---|---|
  | 1 | `objective` | a question | a measure |
  | 2 | `boat` | a vessel | a resource |
  ## Must know
  | kind | slot | precision | "not applicable" allowed | why the model needs it |
  |---|---|---|---|---|
  | `objective` | needs | at least 1 | no | scope |
  | `boat` | speed | range | no | time |
  | `boat` | crew | at least 2 | yes | staff |

  Static floor: at least one `objective` and at least 1 `boat`.
  ## Patterns
  | id | when | ask |
  |---|---|---|
  | P1 | a `boat` has gaps | How was the last crossing? |
  | P2 | always | What else? |
  ## Moves
  ## Deliverable
store.json: |
  {"captures": [{"id": "o", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "objective", "node": "o", "slot": "needs", "assertion": {"value": ["boat:a"]}, "precision": "named"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}, {"id": "c", "confidence": "firm", "epistemicStatus": "explicit", "content": {"value": {"type": "slot-asserted", "kind": "boat", "node": "a", "slot": "crew", "assertion": {"value": ["x", "y"]}, "precision": "named"}}, "evidence": [{"excerpt": "so", "pointer": {"sessionId": "s", "entryStart": 1, "entryEnd": 1}, "source": "user"}]}], "issues": [], "events": [], "pluginVersion": "ferry/0"}
