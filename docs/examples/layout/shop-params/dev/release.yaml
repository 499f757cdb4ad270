apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: { name: shop-app, namespace: shop-dev }
spec:
  url: oci://registry.example.com/shop-app
  ref:
    semver: '>=1.0.0'
  interval: 1m
---
apiVersion: radius.contrib.fluxcd.io/v1alpha1
kind: RadiusRelease
metadata: { name: shop, namespace: shop-dev }
spec:
  sourceRef: { kind: GitRepository, name: shop-params }
  path: ./dev
  templateSources: [{ kind: OCIRepository, name: shop-app }]
  serviceAccountName: shop
  group: shop-dev
  environment: /planes/radius/local/resourceGroups/dev/providers/Applications.Core/environments/dev
  parameters:
    image: registry.example.com/web:1.0.0 # {"$imagepolicy": "shop-dev:web"}
  parametersFrom: [{ kind: Secret, name: shop }]
  interval: 10m
  prune: true
