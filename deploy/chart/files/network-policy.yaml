# Copied from deploy/components/network-policy/network-policy.yaml by `make generate`.
# Flux's own policies close the port of artifacts and events to other namespaces.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: allow-flux-radius-controller
  namespace: flux-system
spec:
  podSelector:
    matchExpressions:
      # Each shard of source-controller has a value of its own.
      - key: app
        operator: Exists
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: flux-system
          podSelector:
            matchLabels:
              app.kubernetes.io/component: flux-radius-controller
      ports:
        - protocol: TCP
          port: 9090
