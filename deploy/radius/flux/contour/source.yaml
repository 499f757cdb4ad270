apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata:
  name: contour
  namespace: radius-system
spec:
  interval: 1h
  url: https://projectcontour.github.io/helm-charts
