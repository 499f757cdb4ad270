apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: flux-radius-controller
  namespace: flux-system
  labels:
    app.kubernetes.io/name: flux-radius-controller
spec:
  selector:
    matchLabels:
      app.kubernetes.io/component: flux-radius-controller
  podMetricsEndpoints:
    - port: http-prom
      # So that `namespace` stays the release's, and does not become the pod's.
      honorLabels: true
