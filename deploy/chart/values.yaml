image:
  # Required, except in the chart of a release, which names its own image.
  repository: ''
  # Default: the chart's appVersion.
  tag: ''
  # As in sha256:…; it replaces the tag.
  digest: ''
  pullPolicy: IfNotPresent
# As in [{ name: my-registry }].
imagePullSecrets: []

# One leads, and any other waits to take over.
replicas: 1

# Where alerts are posted. Empty turns that off, for a cluster without Flux.
eventsAddr: http://notification-controller.flux-system.svc.cluster.local./
logLevel: info
# Where an object that names no service account has the controller's rights, as in [flux-system, platform].
# Default: flux-system and the controller's own namespace.
trustedNamespaces: []
# More of the controller's flags, as in [--concurrent=8].
extraArgs: []
# As in [{ name: HTTPS_PROXY, value: … }].
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

resources:
  requests:
    cpu: 100m
    memory: 512Mi
  limits:
    cpu: '2'
    memory: 1280Mi
# Keep it 15 above --graceful-shutdown-timeout.
terminationGracePeriodSeconds: 60
nodeSelector:
  kubernetes.io/os: linux
tolerations: []
affinity: {}
priorityClassName: ''

crds:
  # They are upgraded with the chart, and kept when it is uninstalled.
  install: true

# Opens Flux's NetworkPolicies to a controller outside flux-system.
networkPolicy:
  enabled: false
# These two need the Prometheus Operator. `labels` are for its selectors.
podMonitor:
  enabled: false
  labels: {}
prometheusRules:
  enabled: false
  labels: {}
# A ConfigMap for Grafana's sidecar.
grafanaDashboard:
  enabled: false
# Lets `flux logs` and `flux check` see the controller. `flux uninstall` then deletes its Deployment.
fluxLogs:
  enabled: false
