apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: { name: shop-app, namespace: shop-staging }
spec:
  url: oci://registry.example.com/shop-app
  ref:
    tag: 1.0.0
  interval: 1m
---
apiVersion: radius.contrib.fluxcd.io/v1alpha1
kind: RadiusRelease
metadata: { name: shop, namespace: shop-staging }
spec:
  sourceRef: { kind: GitRepository, name: shop-params }
  path: ./staging
  templateSources: [{ kind: OCIRepository, name: shop-app }]
  serviceAccountName: shop
  group: shop-staging
  environment: /planes/radius/local/resourceGroups/staging/providers/Applications.Core/environments/staging
  parameters:
    image: registry.example.com/web:1.0.0
  parametersFrom: [{ kind: Secret, name: shop }]
  interval: 10m
  prune: true
