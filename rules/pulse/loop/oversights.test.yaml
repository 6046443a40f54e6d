version: 1
cases:
  - name: a payment is retried
    manifests:
      - phases:
          - { id: fetch, kind: retrieve, successors: [pay] }
          - { id: pay, kind: act, on_failure: retry, successors: [fetch] }
    findings: [{ rule: retry-not-idempotent, message: "`pay`" }]

  - name: a retry that is safe, and one that never happens
    manifests:
      - phases:
          - { id: fetch, kind: retrieve, on_failure: retry, idempotent: true, successors: [pay] }
          - { id: pay, kind: act, on_failure: retry, max_retries: 0, successors: [fetch] }
    findings: []

  - name: one phase has no successors
    manifests:
      - phases:
          - { id: pick, kind: retrieve, successors: [pay, reply] }
          - { id: pay, kind: act }
          - { id: reply, kind: act, successors: [pick] }
    findings: [{ rule: missing-successors, message: "`pay`" }]

  - name: phases that plainly end a run need no successors
    manifests:
      - phases:
          - { id: pick, kind: retrieve, successors: [empty, marked, tidy, piped, last] }
          - { id: empty, kind: act, successors: [] }
          - { id: marked, kind: act, refinements: { final: true } }
          - { id: tidy, kind: consolidate }
          - { id: piped, kind: act, outputs: { to: "phase:last" } }
          - { id: last, kind: act }
    findings: []

  - name: nothing leads to a second retrieve
    manifests:
      - phases:
          - { id: fetch, kind: retrieve, successors: [store] }
          - { id: lookup, kind: retrieve, successors: [store] }
          - { id: store, kind: act, successors: [fetch] }
    findings: [{ rule: unfed-retrieve, message: "`lookup`" }]

  - name: further retrieves that are fed, led to, or marked as starts
    manifests:
      - phases:
          - { id: fetch, kind: retrieve, successors: [deeper] }
          - { id: deeper, kind: retrieve, successors: [store] }
          - { id: asked, kind: retrieve, inputs: { from: external }, successors: [store] }
          - { id: marked, kind: retrieve, refinements: { initial: true }, successors: [store] }
          - { id: store, kind: act, successors: [fetch] }
    findings: []

  - name: a continual loop with no way out
    manifests:
      - phases:
          - { id: fetch, kind: retrieve, successors: [again] }
          - { id: again, kind: route, successors: [fetch], refinements: { final: false } }
    findings: [no-run-ends]

  - name: a continual loop that can also stop
    manifests:
      - phases:
          - { id: fetch, kind: retrieve, successors: [again] }
          - { id: again, kind: route, successors: [fetch, stop] }
          - { id: stop, kind: act, successors: [] }
    findings: []
