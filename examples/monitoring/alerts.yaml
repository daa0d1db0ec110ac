# Alert rules for Prometheus. List this file under `rule_files`, and set the thresholds to suit your traffic.
groups:
  - name: semantic-interop
    rules:
      - alert: SemanticStoreDown
        expr: semantic_store_up == 0 or absent(semantic_store_up)
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: The service can't store messages, or no replica can be scraped.
          description: Senders get 503. Look at the disk and the database; the service's log names the cause.

      - alert: SemanticPairRejected
        expr: |
          sum by (source, target, code) (rate(semantic_pair_verdicts_total{mode="dispatch", status="rejected"}[10m]))
            / ignoring (code) group_left
          sum by (source, target) (rate(semantic_pair_verdicts_total{mode="dispatch"}[10m]))
            > 0.05
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Over 5% of the messages from {{ $labels.source }} to {{ $labels.target }} are {{ $labels.code }}.
          description: GET /v1/rejections/summary gives the cause. Replay the rejections once it is fixed.

      - alert: SemanticInboxStalled
        expr: max by (agent) (semantic_oldest_waiting_seconds) > 600
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A message for {{ $labels.agent }} has waited for over ten minutes.
          description: The agent is not reading or not acknowledging, or its inbox is paused.
