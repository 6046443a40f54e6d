version: 1
cases:
  - name: keys that are nearly right
    manifests:
      - phases:
          - { id: fetch, kind: retrieve, outputs: { token: [OutcomeSignal] }, successors: [store] }
          - id: store
            kind: act
            refinements: { requiresKappa: "> 0", latency_ms: 5, preceeded_by: [fetch] }
            successors: [fetch]
    findings:
      - { rule: misspelt-key, message: "`token`" }
      - { rule: misspelt-key, message: "`requiresKappa`" }
      - { rule: misspelt-key, message: "`latency_ms`" }
      - { rule: misspelt-key, message: "`preceeded_by`" }

  - name: keys that are only documentation
    manifests:
      - phases:
          - { id: fetch, kind: retrieve, outputs: { id: a, format: b }, successors: [store] }
          - { id: store, kind: act, refinements: { owner: ops, cost: 3 }, successors: [fetch] }
    findings: []

  - name: a signal and a substrate that do not exist
    manifests:
      - phases:
          - { id: fetch, kind: retrieve, inputs: { from: "signal:OutcomeSignl" }, successors: [store] }
          - { id: store, kind: act, outputs: { to: "substrate:memroy" }, successors: [fetch] }
    findings: [unknown-signal, unknown-substrate]

  - name: the same in a degraded loop, whose signals may have any name
    manifests:
      - phases:
          - { id: fetch, kind: retrieve, inputs: { from: "signal:OutcomeSignl|signal:Wake" } }
          - { id: store, kind: act, outputs: { to: "substrate:memroy" } }
    findings: [{ rule: unknown-signal, message: OutcomeSignl }, unresolved-substrate]

  - name: a signal and a substrate that exist
    manifests:
      - phases:
          - { id: fetch, kind: retrieve, inputs: { from: "signal:OutcomeSignal" }, successors: [store] }
          - { id: store, kind: act, outputs: { to: "substrate:memory" }, successors: [fetch] }
    findings: []

  - name: a condition misspells a field, and another a value
    manifests:
      - phases: &reporter
          - { id: fetch, kind: retrieve, successors: [store] }
          - { id: store, kind: act, effects: { may_emit: [OutcomeSignal] }, successors: [fetch] }
        connections:
          - { id: out, emit_phase: store, token: OutcomeSignal, to_loop: acme.other,
              emit_condition: "staus == 'success' || status == 'sucess'" }
    findings: [{ rule: unknown-field, message: staus }, { rule: impossible-value, message: sucess }]

  - name: a condition that the schema bears out
    manifests:
      - phases: *reporter
        connections:
          - { id: out, emit_phase: store, token: OutcomeSignal, to_loop: acme.other,
              emit_condition: "kappa > 0 && outcome.status in ['success'] && action_id == 'a'" }
    findings: []

  - name: a condition reads a field that a closed schema refuses
    manifests:
      - tokens:
          acme.v1.Quote:
            payload_schema: { properties: { price: { type: number } }, additionalProperties: false }
      - phases:
          - { id: fetch, kind: retrieve, successors: [store] }
          - { id: store, kind: act, effects: { may_emit: [acme.v1.Quote] }, successors: [fetch] }
        connections:
          - { id: out, emit_phase: store, token: acme.v1.Quote, to_loop: acme.other,
              emit_condition: cost > 5 }
    findings: [impossible-field]

  - name: guards misspell what an earlier phase took, and read an input of their own
    manifests:
      - phases:
          - id: fetch
            kind: retrieve
            inputs: { from: "signal:OutcomeSignal", tokens: [OutcomeSignal] }
            successors: [pick]
          - id: pick
            kind: route
            refinements:
              guards: { redo: "status == 'failed' || acton_id == 'a' || amount > 5", store: else }
            successors: [redo, store]
          - { id: redo, kind: act, successors: [store] }
          - { id: store, kind: act, successors: [fetch] }
    findings: [{ rule: unknown-value, message: failed }, { rule: unknown-field, message: acton_id }]

  - name: a route branches on a token that every run has taken
    manifests:
      - phases:
          - { id: fetch, kind: retrieve, outputs: { tokens: [TopologyContext] }, successors: [read] }
          - { id: read, kind: act, inputs: { tokens: [TopologyContext] }, successors: [pick] }
          - { id: pick, kind: route, refinements: { branch_predicate: routing }, successors: [fetch] }
    findings: []

  - name: a route branches on a token that some run has not taken
    manifests:
      - phases:
          - id: fetch
            kind: retrieve
            effects: { may_emit: [TopologyContext] }
            successors: [read, pick]
          - { id: read, kind: act, inputs: { tokens: [TopologyContext] }, successors: [pick] }
          - { id: pick, kind: route, refinements: { branch_predicate: routing }, successors: [fetch] }
    findings: [unknown-branch-field]
