apiVersion: fluxcd.controlplane.io/v1
kind: ResourceSetInputProvider
metadata:
  name: shop-pull-requests
  namespace: previews
  annotations:
    fluxcd.controlplane.io/reconcileEvery: 2m
spec:
  type: GitHubPullRequest
  url: https://github.com/example/shop
  secretRef: { name: github }
  filter:
    labels: [preview]
---
apiVersion: fluxcd.controlplane.io/v1
kind: ResourceSet
metadata:
  name: shop-previews
  namespace: previews
spec:
  inputsFrom:
    - kind: ResourceSetInputProvider
      name: shop-pull-requests
  resources:
    - apiVersion: source.toolkit.fluxcd.io/v1
      kind: GitRepository
      metadata:
        name: shop-pr-<< inputs.id >>
        namespace: previews
      spec:
        interval: 1h
        url: https://github.com/example/shop
        # A private repository needs a secretRef too.
        ref:
          commit: << inputs.sha | quote >>
    - apiVersion: radius.contrib.fluxcd.io/v1alpha1
      kind: RadiusRelease
      metadata:
        # Its Radius group takes this name.
        name: shop-pr-<< inputs.id >>
        namespace: previews
      spec:
        sourceRef:
          kind: GitRepository
          name: shop-pr-<< inputs.id >>
        path: ./preview
        interval: 10m
        prune: true
        serviceAccountName: previews
        parameters:
          preview: shop-pr-<< inputs.id >>
          image: ghcr.io/example/shop:<< inputs.sha >>
