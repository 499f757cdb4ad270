apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: { name: dev, namespace: flux-system }
spec:
  sourceRef: { kind: GitRepository, name: flux-system }
  path: ./stage
  interval: 1h
  retryInterval: 1m
  prune: true
  postBuild: { substitute: { stage: dev } }
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: { name: staging, namespace: flux-system }
spec:
  sourceRef: { kind: GitRepository, name: flux-system }
  path: ./stage
  interval: 1h
  retryInterval: 1m
  prune: true
  postBuild: { substitute: { stage: staging } }
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: { name: prod, namespace: flux-system }
spec:
  sourceRef: { kind: GitRepository, name: flux-system }
  path: ./stage
  interval: 1h
  retryInterval: 1m
  prune: true
  postBuild: { substitute: { stage: prod } }
