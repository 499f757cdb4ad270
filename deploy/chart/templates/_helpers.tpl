{{/* A file of files/, moved to the release's namespace. */}}
{{- define "flux-radius.file" -}}
{{ .root.Files.Get .path | replace "namespace: flux-system" (printf "namespace: %q" .root.Release.Namespace) }}
{{- end }}

{{/* Likewise for a file that holds one object, with more labels. */}}
{{- define "flux-radius.labelledFile" -}}
{{ mergeOverwrite (include "flux-radius.file" . | fromYaml) (dict "metadata" (dict "labels" .labels)) | toYaml }}
{{- end }}

{{- define "flux-radius.image" -}}
{{- $repository := required "set image.repository to the controller's image: docs/install.md says how to build it" .Values.image.repository }}
{{- if .Values.image.digest }}
{{- $repository }}@{{ .Values.image.digest }}
{{- else }}
{{- $repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end }}
{{- end }}

{{/* A list of maps as one, in which the later win. Values become strings, since --set makes numbers and booleans. */}}
{{- define "flux-radius.strings" -}}
{{- $merged := dict }}
{{- range . }}
{{- range $key, $value := . }}
{{- $_ := set $merged $key (toString $value) }}
{{- end }}
{{- end }}
{{- toYaml $merged }}
{{- end }}
