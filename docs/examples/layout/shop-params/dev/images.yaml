# Commits each new version of the image to the marked line of release.yaml.
apiVersion: image.toolkit.fluxcd.io/v1
kind: ImageRepository
metadata: { name: web, namespace: shop-dev }
spec:
  image: registry.example.com/web
  interval: 1m
---
apiVersion: image.toolkit.fluxcd.io/v1
kind: ImagePolicy
metadata: { name: web, namespace: shop-dev }
spec:
  imageRepositoryRef: { name: web }
  policy: { semver: { range: '>=1.0.0' } }
---
apiVersion: image.toolkit.fluxcd.io/v1
kind: ImageUpdateAutomation
metadata: { name: shop, namespace: shop-dev }
spec:
  sourceRef: { kind: GitRepository, name: shop-params }
  update: { path: ./dev }
  git:
    commit:
      author: { name: flux, email: flux@example.com }
      messageTemplate: Update the images of dev
  interval: 10m
