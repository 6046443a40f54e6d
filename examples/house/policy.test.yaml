version: 1
cases:
  - name: an act phase with no policy check
    manifests:
      - phases:
          - { id: fetch, kind: retrieve }
          - { id: store, kind: act }
    findings:
      - { rule: act-without-policy, line: 7 }

  - name: an act phase with one
    manifests:
      - phases:
          - { id: fetch, kind: retrieve }
          - { id: store, kind: act, policy_check: writes.allowed }
    findings: []
