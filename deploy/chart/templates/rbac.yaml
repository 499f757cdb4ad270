{{ include "flux-radius.file" (dict "root" . "path" "files/rbac.yaml") }}
