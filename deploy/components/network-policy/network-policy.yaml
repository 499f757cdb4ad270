# Flux's own policies close the port of artifacts and events to other namespaces.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: allow-flux-radius-controller
  namespace: flux-system
spec:
  podSelector:
    matchExpressions:
      - key: app
        operator: In
        values: [source-controller, source-watcher, notification-controller]
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: flux-system
          podSelector:
            matchLabels:
              app.kubernetes.io/name: flux-radius-controller
      ports:
        - protocol: TCP
          port: 9090
