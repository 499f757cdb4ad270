# What people may do to releases. Bind these with a RoleBinding in the team's namespace.
# Neither grants radiusreleases/status, which holds the inventory.

# Makes releases and their sources.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: radius-release-developer
rules:
  - apiGroups: [radius.contrib.fluxcd.io]
    resources: [radiusreleases]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [gitrepositories, ocirepositories]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: ['']
    resources: [events]
    verbs: [list, watch]
---
# Reconciles, suspends, approves and rolls back, but neither makes nor deletes a release.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: radius-release-sre
rules:
  - apiGroups: [radius.contrib.fluxcd.io]
    resources: [radiusreleases]
    verbs: [get, list, watch, patch]
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [gitrepositories, ocirepositories, buckets]
    # `reconcile --with-source` patches an annotation.
    verbs: [get, list, watch, patch]
  - apiGroups: ['']
    resources: [events]
    verbs: [list, watch]
---
# Lets `tree` show a release's workloads. Only a ClusterRoleBinding grants it, and it shows every team's Radius records.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: radius-reader
rules:
  - apiGroups: [api.ucp.dev]
    resources: [planes/local]
    verbs: [get]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get]
