{{- /* Not in crds/, which Helm never upgrades. Deleting a CRD would delete every release, hence `keep`. */}}
{{- if .Values.crds.install }}
{{- range $path, $_ := .Files.Glob "files/crds/*.yaml" }}
---
{{ mergeOverwrite ($.Files.Get $path | fromYaml) (dict "metadata" (dict "annotations" (dict "helm.sh/resource-policy" "keep"))) | toYaml }}
{{- end }}
{{- end }}
