{{- range $text := include "flux-radius.file" (dict "root" . "path" "files/rbac.yaml") | splitList "\n---\n" }}
{{- $object := fromYaml $text }}
{{- if and (eq $object.kind "ServiceAccount") $.Values.serviceAccount.annotations }}
{{- $_ := set $object.metadata "annotations" (include "flux-radius.strings" (list $.Values.serviceAccount.annotations) | fromYaml) }}
{{- end }}
---
{{ toYaml $object }}
{{- end }}
{{- if .Values.viewRole.enabled }}
---
{{ .Files.Get "files/view-role.yaml" }}
{{- end }}
{{- if .Values.openshift.enabled }}
---
{{ include "flux-radius.file" (dict "root" . "path" "files/openshift.yaml") }}
{{- end }}
