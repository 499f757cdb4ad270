apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: flux-radius-notifications
rules:
  # An Alert with matchLabels reads a release's labels; a Receiver annotates the release.
  - apiGroups: [radius.contrib.fluxcd.io]
    resources: [radiusreleases, radiuscredentials]
    verbs: [get, list, watch, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: flux-radius-notifications
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: flux-radius-notifications
subjects:
  - kind: ServiceAccount
    name: notification-controller
    namespace: flux-system
