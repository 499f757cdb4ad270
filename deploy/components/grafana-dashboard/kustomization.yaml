apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
  - name: flux-radius-dashboard
    namespace: flux-system
    files:
      - flux-radius.json
    options:
      disableNameSuffixHash: true
      annotations:
        # Flux would take the dashboard's variables for its own.
        kustomize.toolkit.fluxcd.io/substitute: disabled
      labels:
        # Grafana's sidecar loads the ConfigMaps that have this label.
        grafana_dashboard: '1'
