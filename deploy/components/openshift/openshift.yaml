# OpenShift's default constraints refuse a pod that chooses its own user, and the controller's is 65534.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: flux-radius-scc
  namespace: flux-system
rules:
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    resourceNames: [nonroot-v2]
    verbs: [use]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: flux-radius-scc
  namespace: flux-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: flux-radius-scc
subjects:
  - kind: ServiceAccount
    name: flux-radius-controller
    namespace: flux-system
