# Applied once. It is not stamped, because it must outlive each preview to delete its namespaces.
apiVersion: v1
kind: Namespace
metadata:
  name: previews
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: previews
  namespace: previews
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: previews
rules:
  # RBAC has no wildcard for names, so these rules cannot be narrowed to shop-pr-*.
  - apiGroups: [radius.contrib.fluxcd.io]
    resources: [groups]
    verbs: [deploy, administer, use]
  - apiGroups: ['']
    resources: [namespaces]
    verbs: [get, create, patch, delete]
  # What an environment's namespace asks of whoever names it.
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: previews
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: previews
subjects:
  - kind: ServiceAccount
    name: previews
    namespace: previews
