apiVersion: v1
kind: ServiceAccount
metadata:
  name: flux-radius-controller
  namespace: flux-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: flux-radius-controller
rules:
  - apiGroups: [radius.contrib.fluxcd.io]
    resources: [radiusreleases]
    verbs: [get, list, watch, create, patch]
  - apiGroups: [radius.contrib.fluxcd.io]
    resources: [radiuscredentials]
    verbs: [get, list, watch, patch]
  - apiGroups: [radius.contrib.fluxcd.io]
    resources: [radiuspolicies]
    verbs: [get, list, watch]
  - apiGroups: [radius.contrib.fluxcd.io]
    resources: [radiusreleases/status, radiuscredentials/status, radiuspolicies/status]
    verbs: [patch]
  # What is deleted with its CRD, or with that of its labelled source, orphans its resources.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames:
      - radiusreleases.radius.contrib.fluxcd.io
      - radiuscredentials.radius.contrib.fluxcd.io
      - gitrepositories.source.toolkit.fluxcd.io
      - ocirepositories.source.toolkit.fluxcd.io
      - buckets.source.toolkit.fluxcd.io
      - externalartifacts.source.toolkit.fluxcd.io
    verbs: [get]
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [gitrepositories, ocirepositories, buckets, externalartifacts]
    verbs: [get, list, watch]
  # A release waits until its Kustomization has applied the commit that it is about to deploy.
  - apiGroups: [kustomize.toolkit.fluxcd.io]
    resources: [kustomizations]
    verbs: [get, list, watch]
  # For dependsOn in a release that has no service account.
  - apiGroups: [helm.toolkit.fluxcd.io]
    resources: [helmreleases]
    verbs: [get]
  # Read for parametersFrom and envFrom, where only their metadata is listed and watched.
  # Written for writeOutputsTo, the history and flux-radius-key.
  - apiGroups: ['']
    resources: [secrets, configmaps]
    verbs: [get, list, watch, create, patch]
  # For health and drift. The patch changes only managedFields, so that Radius can redeploy.
  # The delete is for a workload that Radius would leave running when its resource is pruned.
  - apiGroups: [apps]
    resources: [deployments, statefulsets, daemonsets]
    verbs: [get, list, watch, patch, delete]
  - apiGroups: [apps]
    resources: [replicasets]
    verbs: [list]
  # Deleting a pod that is not ready ends Radius's wait for it, so that a fix can go out.
  - apiGroups: ['']
    resources: [pods]
    verbs: [list, delete]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [httproutes, grpcroutes, tlsroutes, tcproutes, udproutes]
    verbs: [get]
  # A template's Kubernetes objects are read and written as its release's serviceAccountName.
  - apiGroups: ['']
    resources: [serviceaccounts]
    verbs: [get, impersonate]
  # To leave alone what Radius's own controller holds.
  - apiGroups: [radapp.io]
    resources: [deploymentresources]
    verbs: [list]
  - apiGroups: ['']
    resources: [events]
    verbs: [create, patch]
  # The UID of kube-system is the default cluster ID, and a tenant's application may not take another's namespace.
  # What is deleted with Flux's namespace or the controller's orphans its resources.
  - apiGroups: ['']
    resources: [namespaces]
    verbs: [get, list, watch]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, patch]
  # Kubernetes sees every path of one of Radius's planes as one subresource.
  - apiGroups: [api.ucp.dev]
    resources: [planes/local, planes/aws, planes/azurecloud]
    resourceNames: [radius, aws, azure]
    verbs: [get, create, update, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: flux-radius-controller
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: flux-radius-controller
subjects:
  - kind: ServiceAccount
    name: flux-radius-controller
    namespace: flux-system
