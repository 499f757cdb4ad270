# Apply this in a cluster that runs Radius. A token of the account goes in the kubeconfig that the hub holds.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: flux-radius-hub
  namespace: radius-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: flux-radius-hub
rules:
  - apiGroups: [api.ucp.dev]
    resources: ['*']
    verbs: [get, create, update, delete]
  # For health and drift.
  - apiGroups: [apps]
    resources: [deployments, statefulsets, daemonsets]
    verbs: [get, patch, delete]
  - apiGroups: [apps]
    resources: [replicasets]
    verbs: [list]
  - apiGroups: ['']
    resources: [pods]
    verbs: [list, delete]
  # To restart a pod whose Secret has changed.
  - apiGroups: ['']
    resources: [secrets]
    verbs: [get]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [httproutes, grpcroutes, tlsroutes, tcproutes, udproutes]
    verbs: [get]
  # To leave alone what Radius's own controller holds.
  - apiGroups: [radapp.io]
    resources: [deploymentresources]
    verbs: [list]
  # The rest is only for releases that have a service account.
  - apiGroups: ['']
    resources: [serviceaccounts]
    verbs: [get, impersonate]
  - apiGroups: ['']
    resources: [namespaces]
    verbs: [get]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: flux-radius-hub
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: flux-radius-hub }
subjects:
  - { kind: ServiceAccount, name: flux-radius-hub, namespace: radius-system }
