# The chart, version and values of `rad install`, and the Gateway that it adds.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: contour
  namespace: argocd
spec:
  project: default
  destination: { server: https://kubernetes.default.svc, namespace: radius-system }
  syncPolicy:
    # Pruning a CRD would delete every route with it.
    automated: { prune: false, selfHeal: true }
    # The largest CRD is close to the size that a client-side apply allows.
    syncOptions: [CreateNamespace=true, ServerSideApply=true]
  source:
    repoURL: https://projectcontour.github.io/helm-charts
    chart: contour
    targetRevision: 0.1.0
    helm:
      # Radius takes a gateway's address from the Service contour-envoy.
      releaseName: contour
      valuesObject:
        configInline:
          gateway:
            gatewayRef: { name: radius, namespace: radius-system }
        gatewayAPI: { manageCRDs: true }
        extraDeploy:
          - apiVersion: gateway.networking.k8s.io/v1
            kind: GatewayClass
            metadata:
              name: contour
              labels: { app.kubernetes.io/managed-by: radius, app.kubernetes.io/part-of: radius }
            spec:
              controllerName: projectcontour.io/gateway-controller
          - apiVersion: gateway.networking.k8s.io/v1
            kind: Gateway
            metadata:
              name: radius
              namespace: radius-system
              labels: { app.kubernetes.io/managed-by: radius, app.kubernetes.io/part-of: radius }
            spec:
              gatewayClassName: contour
              listeners:
                - name: http
                  protocol: HTTP
                  port: 80
                  allowedRoutes: { namespaces: { from: All } }
                - name: tls
                  protocol: TLS
                  port: 443
                  tls: { mode: Passthrough }
                  allowedRoutes: { namespaces: { from: All } }
