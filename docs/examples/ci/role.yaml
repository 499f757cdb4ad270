# What `flux radius diff` needs in CI, here for a release in the namespace shop-prod. It can write nothing, and
# can read no Secret. It can read all of Radius's records, though, and every artifact of source-controller.
apiVersion: v1
kind: ServiceAccount
metadata: { name: radius-diff, namespace: shop-prod }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: radius-diff
rules:
  # Other releases may use what this one would delete.
  - apiGroups: [radius.contrib.fluxcd.io]
    resources: [radiusreleases, radiuspolicies]
    verbs: [get, list]
  # A policy may select releases by the labels of their namespace.
  - apiGroups: ['']
    resources: [namespaces]
    verbs: [get]
  # Radius's records.
  - apiGroups: [api.ucp.dev]
    resources: [planes/local]
    verbs: [get]
  # What Radius's own controller holds.
  - apiGroups: [radapp.io]
    resources: [deploymentresources]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: radius-diff-shop-prod
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: radius-diff }
subjects:
  - { kind: ServiceAccount, name: radius-diff, namespace: shop-prod }
---
# The release's sources and values. A source in another namespace needs this role there too.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: radius-diff, namespace: shop-prod }
rules:
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [gitrepositories, ocirepositories, buckets, externalartifacts]
    verbs: [get]
  - apiGroups: ['']
    resources: [configmaps]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: radius-diff, namespace: shop-prod }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: radius-diff }
subjects:
  - { kind: ServiceAccount, name: radius-diff, namespace: shop-prod }
---
# The artifacts of template sources, through the API server.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: radius-diff-artifacts, namespace: flux-system }
rules:
  - apiGroups: ['']
    resources: [services/proxy]
    resourceNames: ['source-controller:80']
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: radius-diff-shop-prod, namespace: flux-system }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: radius-diff-artifacts }
subjects:
  - { kind: ServiceAccount, name: radius-diff, namespace: shop-prod }
