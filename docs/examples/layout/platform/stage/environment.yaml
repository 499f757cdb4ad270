apiVersion: radius.contrib.fluxcd.io/v1alpha1
kind: RadiusRelease
metadata:
  name: environment-${stage}
  namespace: flux-system
spec:
  sourceRef: { kind: GitRepository, name: flux-system }
  path: ./environments/${stage}.bicepparam
  group: ${stage}
  interval: 10m
  prune: true
