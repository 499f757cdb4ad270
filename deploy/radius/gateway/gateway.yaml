# What `rad install` adds once Contour's CRDs exist. `rad upgrade` refuses a Gateway without these labels.
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata:
  name: contour
  labels: { app.kubernetes.io/managed-by: radius, app.kubernetes.io/part-of: radius }
spec:
  controllerName: projectcontour.io/gateway-controller
---
apiVersion: gateway.networking.k8s.io/v1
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
