# Alert rules for a PRISEC gateway that Prometheus scrapes as the job "prisec". Metrics name no device, so each alert says
# where to find the ones in question. Several gateways on one database all report the same devices.
groups:
  - name: prisec-gateway
    rules:
      - alert: PrisecUnreachable
        expr: up{job="prisec"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The gateway {{ $labels.instance }} does not answer, so devices may lose their keys within a lease."
      - alert: PrisecComponentDown
        expr: prisec_up{job="prisec"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The {{ $labels.component }} of the gateway {{ $labels.instance }} has failed. Its log says why."
      - alert: PrisecTrailBroken
        expr: prisec_trail_intact{job="prisec"} == 0
        labels: {severity: critical}
        annotations:
          summary: "The audit trail has been tampered with. GET /api/v1/events/verify on {{ $labels.instance }} names the event."
      - alert: PrisecWrongTokens
        expr: increase(prisec_logins_failed_total{job="prisec"}[10m]) > 20
        labels: {severity: warning}
        annotations:
          summary: "Someone keeps sending wrong tokens. GET /api/v1/events?code=LOGIN_FAILED has the addresses."
      - alert: PrisecOverQuota
        expr: increase(prisec_broker_over_quota_total{job="prisec"}[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "A device is over the broker's quota \"{{ $labels.quota }}\". GET /api/v1/events?type=refusal names it."

  - name: prisec-devices
    rules:
      - alert: PrisecSilentDevices
        expr: max(prisec_devices_attention{job="prisec", reason="SILENT"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Silent devices: {{ $value }}. GET /api/v1/standings?attention=SILENT lists them."
      - alert: PrisecFailingLogins
        expr: max(prisec_devices_attention{job="prisec", reason="FAILING_LOGINS"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Devices that cannot log in: {{ $value }}. GET /api/v1/standings?attention=FAILING_LOGINS lists them."
      - alert: PrisecLowBatteries
        expr: max(prisec_devices_attention{job="prisec", reason="LOW_BATTERY"}) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Devices with a low battery: {{ $value }}. GET /api/v1/standings?attention=LOW_BATTERY lists them."
