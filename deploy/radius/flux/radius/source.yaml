apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata:
  name: radius
  namespace: radius-system
spec:
  interval: 1h
  url: oci://ghcr.io/radius-project/helm-chart/radius
  ref:
    # To upgrade, change this by one minor version at a time.
    tag: 0.60.0
  layerSelector:
    mediaType: application/vnd.cncf.helm.chart.content.v1.tar+gzip
    operation: copy
