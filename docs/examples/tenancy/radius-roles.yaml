# What each release's service account may do in Radius. `groups` is no real resource: the controller asks
# Kubernetes about it. Names are in lower case, and only a ClusterRoleBinding grants them.

# An operator's release declares environments, recipe packs, resource types and credentials.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: radius-operator
rules:
  - apiGroups: [radius.contrib.fluxcd.io]
    resources: [groups]
    verbs: [deploy, use, administer]
  # For the namespaces that its environments name. List them in RoleBindings instead to narrow this.
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: radius-operator
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: radius-operator }
subjects:
  - { kind: ServiceAccount, name: operator, namespace: platform }
---
# A team's release deploys applications to the team's group, in the environments of the group `platform`.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: radius-developer-shop
rules:
  - apiGroups: [radius.contrib.fluxcd.io]
    resources: [groups]
    resourceNames: [shop]
    verbs: [deploy]
  - apiGroups: [radius.contrib.fluxcd.io]
    resources: [groups]
    resourceNames: [platform]
    verbs: [use]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: radius-developer-shop
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: radius-developer-shop }
subjects:
  - { kind: ServiceAccount, name: developer, namespace: shop }
