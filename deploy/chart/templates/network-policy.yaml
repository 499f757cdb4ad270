{{- /* The policy goes to Flux's namespace, and admits the release's. */}}
{{- if .Values.networkPolicy.enabled }}
{{ .Files.Get "files/network-policy.yaml"
  | replace "metadata.name: flux-system" (printf "metadata.name: %q" .Release.Namespace)
  | replace "namespace: flux-system" (printf "namespace: %q" .Values.fluxNamespace) }}
{{- end }}
