# Types belong to the whole installation, so one release registers them for every stage.
apiVersion: radius.contrib.fluxcd.io/v1alpha1
kind: RadiusRelease
metadata: { name: types, namespace: flux-system }
spec:
  sourceRef: { kind: GitRepository, name: flux-system }
  path: ./types
  resourceTypes: [./types/queues.yaml]
  interval: 10m
  prune: true
