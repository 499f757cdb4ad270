# Add this component to the kustomization that installs Argo CD. docs/argocd.md shows how.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: repo-server.yaml
configMapGenerator:
  - name: argocd-cm
    behavior: merge
    options:
      disableNameSuffixHash: true
    files:
      - resource.customizations.health.radius.contrib.fluxcd.io_RadiusRelease=health.lua
      - resource.customizations.health.radius.contrib.fluxcd.io_RadiusCredential=health.lua
      - resource.customizations.health.radius.contrib.fluxcd.io_RadiusPolicy=health.lua
      - resource.customizations.health.ConfigMap=bundle-health.lua
      - resource.customizations.actions.radius.contrib.fluxcd.io_RadiusRelease=actions.yaml
      - resource.customizations.actions.radius.contrib.fluxcd.io_RadiusCredential=actions.yaml
