# Copied from deploy/components/prometheus-rules/prometheus-rules.yaml by `make generate`.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: flux-radius-controller
  namespace: flux-system
  labels:
    app.kubernetes.io/name: flux-radius-controller
spec:
  groups:
    - name: flux-radius
      rules:
        - alert: FluxRadiusControllerDown
          expr: absent(controller_runtime_active_workers{controller="radiusrelease"})
          for: 10m
          labels:
            severity: critical
          annotations:
            summary: flux-radius-controller serves no metrics.
            description: Nothing may be reaching Radius. Run `flux radius check`.
        # A retry passes through Unknown, so an alert on False would keep starting over.
        - alert: RadiusReleaseNotReady
          expr: |
            max by (namespace, name) (gotk_reconcile_condition{kind="RadiusRelease", type="Ready", status="True"}) == 0
            unless max by (namespace, name) (gotk_suspend_status{kind="RadiusRelease"}) == 1
          for: 20m
          labels:
            severity: warning
          annotations:
            summary:
              RadiusRelease {{ $labels.namespace }}/{{ $labels.name }} has not been ready for 20 minutes.
            description: Run `flux radius get {{ $labels.name }} -n {{ $labels.namespace }}` for the reason.
        - alert: RadiusReleaseSuspended
          expr: max by (namespace, name) (gotk_suspend_status{kind="RadiusRelease"}) == 1
          for: 24h
          labels:
            severity: info
          annotations:
            summary: RadiusRelease {{ $labels.namespace }}/{{ $labels.name }} has been suspended for a day.
            description:
              Run `flux radius resume {{ $labels.name }} -n {{ $labels.namespace }}` if it was forgotten.
        - alert: RadiusReleaseHeld
          expr: max by (namespace, name) (flux_radius_held_version) > 0
          for: 24h
          labels:
            severity: warning
          annotations:
            summary:
              RadiusRelease {{ $labels.namespace }}/{{ $labels.name }} has been held at an earlier version for
              a day.
            description:
              No commit reaches it. Run `flux radius rollback {{ $labels.name }} -n {{ $labels.namespace }}
              --clear` once the sources are mended.
        - alert: RadiusRequestsFailing
          expr: |
            sum(rate(flux_radius_requests_total{code=~"0|5.."}[15m]))
            / sum(rate(flux_radius_requests_total[15m])) > 0.25
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: Radius fails {{ $value | humanizePercentage }} of the controller's requests.
            description: They get a server error or no answer. Look at the pods in radius-system.
        - alert: FluxRadiusQueueBacklog
          expr: min_over_time(workqueue_depth{name="radiusrelease"}[5m]) > 0
          for: 25m
          labels:
            severity: warning
          annotations:
            summary: Releases have been waiting for a worker for half an hour.
            description: Raise --concurrent, or lengthen the releases' intervals.
