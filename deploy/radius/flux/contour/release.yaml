# The chart, version and values of `rad install`.
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  # Radius takes a gateway's address from the Service contour-envoy in this namespace.
  name: contour
  namespace: radius-system
spec:
  interval: 10m
  chart:
    spec:
      chart: contour
      version: 0.1.0
      sourceRef: { kind: HelmRepository, name: contour }
  # Envoy's Service never gets an address on a cluster without load balancers.
  install:
    disableWait: true
    strategy: { name: RetryOnFailure }
  upgrade:
    disableWait: true
    strategy: { name: RetryOnFailure }
  values:
    configInline:
      gateway:
        gatewayRef: { name: radius, namespace: radius-system }
    gatewayAPI: { manageCRDs: true }
  postRenderers:
    - kustomize:
        patches:
          # The CRDs are templates in this chart, so an uninstall would delete every route with them.
          - target: { kind: CustomResourceDefinition }
            patch: |
              apiVersion: apiextensions.k8s.io/v1
              kind: CustomResourceDefinition
              metadata:
                name: each
                annotations:
                  helm.sh/resource-policy: keep
