# For `promtool test rules`: each alert fires on its fault, and on nothing else.
rule_files: [../../examples/monitoring/alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - series: semantic_store_up{instance="one"}
        values: 1x10 0x20
      - series: semantic_pair_verdicts_total{mode="dispatch", source="acme", target="globex", status="translated"}
        values: 0+100x30
      - series: semantic_pair_verdicts_total{mode="dispatch", source="acme", target="globex", status="rejected", code="unaligned-field"}
        values: 0x10 20+20x20
      - series: semantic_pair_verdicts_total{mode="dispatch", source="acme", target="globex", status="rejected", code="wrong-type"}
        values: 0+1x30
      - series: semantic_pair_verdicts_total{mode="validate", source="acme", target="initech", status="rejected", code="wrong-type"}
        values: 0+50x30
      - series: semantic_oldest_waiting_seconds{agent="robot", instance="one"}
        values: 0+60x30
      - series: semantic_oldest_waiting_seconds{agent="planner", instance="one"}
        values: 3x30
    alert_rule_test:
      - {eval_time: 10m, alertname: SemanticStoreDown}
      - {eval_time: 10m, alertname: SemanticPairRejected}
      - {eval_time: 10m, alertname: SemanticInboxStalled}
      - eval_time: 30m
        alertname: SemanticStoreDown
        exp_alerts:
          - exp_labels: {severity: critical, instance: one}
            exp_annotations:
              summary: The service can't store messages, or no replica can be scraped.
              description: Senders get 503. Look at the disk and the database; the service's log names the cause.
      - eval_time: 30m
        alertname: SemanticPairRejected
        exp_alerts:
          - exp_labels: {severity: warning, source: acme, target: globex, code: unaligned-field}
            exp_annotations:
              summary: Over 5% of the messages from acme to globex are unaligned-field.
              description: GET /v1/rejections/summary gives the cause. Replay the rejections once it is fixed.
      - eval_time: 30m
        alertname: SemanticInboxStalled
        exp_alerts:
          - exp_labels: {severity: warning, agent: robot}
            exp_annotations:
              summary: A message for robot has waited for over ten minutes.
              description: The agent is not reading or not acknowledging, or its inbox is paused.
