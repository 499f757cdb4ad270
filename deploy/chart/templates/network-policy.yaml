{{- /* The policy stays in flux-system, and admits the release's namespace. */}}
{{- if .Values.networkPolicy.enabled }}
{{ .Files.Get "files/network-policy.yaml" | replace "metadata.name: flux-system" (printf "metadata.name: %q" .Release.Namespace) }}
{{- end }}
