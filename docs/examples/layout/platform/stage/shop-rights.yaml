# Flux applies the team's YAML as this account.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: shop-${stage}
  namespace: flux-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: apply
  namespace: shop-${stage}
rules:
  - { apiGroups: [''], resources: [secrets, configmaps], verbs: ['*'] }
  - { apiGroups: [radius.contrib.fluxcd.io], resources: [radiusreleases], verbs: ['*'] }
  - { apiGroups: [source.toolkit.fluxcd.io], resources: [ocirepositories], verbs: ['*'] }
  - { apiGroups: [image.toolkit.fluxcd.io], resources: ['*'], verbs: ['*'] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: apply
  namespace: shop-${stage}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: apply }
subjects:
  - kind: ServiceAccount
    name: shop-${stage}
    namespace: flux-system
---
# The team's releases deploy as this one: to their own group, in the stage's environment.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: shop
  namespace: shop-${stage}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: deploy-shop-${stage}
rules:
  - apiGroups: [radius.contrib.fluxcd.io]
    resources: [groups]
    resourceNames: ['shop-${stage}']
    verbs: [deploy]
  - apiGroups: [radius.contrib.fluxcd.io]
    resources: [groups]
    resourceNames: ['${stage}']
    verbs: [use]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: deploy-shop-${stage}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: deploy-shop-${stage}
subjects:
  - kind: ServiceAccount
    name: shop
    namespace: shop-${stage}
