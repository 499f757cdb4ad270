{{- if .Values.podMonitor.enabled }}
---
{{ include "flux-radius.labelledFile" (dict "root" . "path" "files/pod-monitor.yaml" "labels" .Values.podMonitor.labels) }}
{{- end }}
{{- if .Values.prometheusRules.enabled }}
---
{{ include "flux-radius.labelledFile" (dict "root" . "path" "files/prometheus-rules.yaml" "labels" .Values.prometheusRules.labels) }}
{{- end }}
{{- if .Values.grafanaDashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: flux-radius-dashboard
  namespace: {{ .Release.Namespace | quote }}
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
  labels:
    grafana_dashboard: '1'
data:
  flux-radius.json: {{ .Files.Get "files/flux-radius.json" | quote }}
{{- end }}
