# For "promtool test rules". Each series is healthy for an hour, and then goes wrong.
rule_files: [../deploy/prometheus-alerts.yaml]

tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="prisec", instance="a"}', values: 1x60 0x70}
      - {series: 'prisec_up{job="prisec", instance="b", component="database"}', values: 1x60 0x70}
      - {series: 'prisec_trail_intact{job="prisec", instance="a"}', values: NaN 1x59 0x70}
      - {series: 'prisec_logins_failed_total{job="prisec"}', values: 0+1x60 70+10x70}
      - {series: 'prisec_broker_over_quota_total{job="prisec", quota="queued"}', values: 0x60 1+1x70}
      - {series: 'prisec_devices_attention{job="prisec", instance="a", reason="SILENT"}', values: 0x60 2x70}
      - {series: 'prisec_devices_attention{job="prisec", instance="b", reason="SILENT"}', values: 0x60 2x70}
      - {series: 'prisec_devices_attention{job="prisec", reason="FAILING_LOGINS"}', values: 0x30 1x5 0x23 1x70}
      - {series: 'prisec_devices_attention{job="prisec", reason="LOW_BATTERY"}', values: 0x60 1x70}
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing"}[1h])
        eval_time: 60m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 125m
        exp_samples:
          - {labels: '{alertname="PrisecUnreachable"}', value: 1}
          - {labels: '{alertname="PrisecComponentDown"}', value: 1}
          - {labels: '{alertname="PrisecTrailBroken"}', value: 1}
          - {labels: '{alertname="PrisecWrongTokens"}', value: 1}
          - {labels: '{alertname="PrisecOverQuota"}', value: 1}
          - {labels: '{alertname="PrisecSilentDevices"}', value: 1}
          - {labels: '{alertname="PrisecFailingLogins"}', value: 1}
          - {labels: '{alertname="PrisecLowBatteries"}', value: 1}
    alert_rule_test:
      - alertname: PrisecSilentDevices
        eval_time: 125m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Silent devices: 2. GET /api/v1/standings?attention=SILENT lists them."}
