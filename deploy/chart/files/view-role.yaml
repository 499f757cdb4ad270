# Copied from deploy/base/view-role.yaml by `make generate`.
# Whoever has Kubernetes's view, edit or admin role can read these kinds, as they can Flux's.
# Writing is not aggregated: in a trusted namespace a release has the controller's rights.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: flux-radius-view
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: 'true'
rules:
  - apiGroups: [radius.contrib.fluxcd.io]
    resources: [radiusreleases, radiuscredentials, radiuspolicies]
    verbs: [get, list, watch]
