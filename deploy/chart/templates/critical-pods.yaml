{{- if hasPrefix "system-" (.Values.priorityClassName | default "") }}
{{ include "flux-radius.file" (dict "root" . "path" "files/critical-pods.yaml") }}
{{- end }}
