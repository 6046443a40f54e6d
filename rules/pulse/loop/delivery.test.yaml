version: 1
cases:
  - name: a linear token is sent at most once
    manifests:
      - phases: &sender
          - { id: fetch, kind: retrieve, successors: [file], outputs: { tokens: [TopologyContext] } }
          - { id: file, kind: act, successors: [] }
        connections:
          - { id: out, emit_phase: fetch, token: TopologyContext, to_loop: acme.other,
              delivery: at_most_once }
    findings: [linear-token-at-most-once]

  - name: a linear token is dropped under load
    manifests:
      - phases: *sender
        connections:
          - { id: out, emit_phase: fetch, token: TopologyContext, to_loop: acme.other,
              overflow_policy: drop_oldest }
    findings: [linear-token-dropped-on-overflow]

  - name: a linear token is always sent, and must arrive
    manifests:
      - phases: *sender
        connections:
          - { id: out, emit_phase: fetch, token: TopologyContext, to_loop: acme.other,
              delivery: exactly_once, overflow_policy: block }
    findings: []
