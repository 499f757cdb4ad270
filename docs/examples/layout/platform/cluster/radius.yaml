# ./radius is a copy of flux-radius's deploy/radius. Releases wait for Radius by themselves.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: { name: radius, namespace: flux-system }
spec:
  sourceRef: { kind: GitRepository, name: flux-system }
  path: ./radius/flux/radius
  interval: 1h
  retryInterval: 1m
  prune: true
  wait: true
  timeout: 10m
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: { name: contour, namespace: flux-system }
spec:
  sourceRef: { kind: GitRepository, name: flux-system }
  path: ./radius/flux/contour
  interval: 1h
  retryInterval: 1m
  prune: true
  wait: true
  dependsOn: [{ name: radius }]
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: { name: gateway, namespace: flux-system }
spec:
  sourceRef: { kind: GitRepository, name: flux-system }
  path: ./radius/gateway
  interval: 1h
  retryInterval: 1m
  prune: true
  dependsOn: [{ name: contour }]
