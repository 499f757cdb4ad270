# GKE admits a pod of a system priority class only to a namespace that has a quota for that class.
apiVersion: v1
kind: ResourceQuota
metadata:
  name: flux-radius-critical-pods
  namespace: flux-system
spec:
  hard:
    pods: 1k
  scopeSelector:
    matchExpressions:
      - scopeName: PriorityClass
        operator: In
        values: [system-node-critical, system-cluster-critical]
