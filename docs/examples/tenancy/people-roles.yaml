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
    resources: [gitrepositories, ocirepositories]
    verbs: [get, list, watch]
  - apiGroups: ['']
    resources: [events]
    verbs: [list, watch]
