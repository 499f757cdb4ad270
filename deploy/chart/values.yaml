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
# As in [shard1]. Each gets a Deployment, which serves the objects with that value in sharding.fluxcd.io/key.
shards: []

# Where Flux's controllers run.
fluxNamespace: flux-system
clusterDomain: cluster.local
# Where alerts are posted. Empty turns that off, for a cluster without Flux.
eventsAddr: 'http://notification-controller.{{ .Values.fluxNamespace }}.svc.{{ .Values.clusterDomain }}./'
logLevel: info
# Where an object that names no service account has the controller's rights, as in [flux-system, platform].
# Default: fluxNamespace and the controller's own namespace.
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
    memory: 1536Mi
# For artifacts. The pod is evicted if they take more.
tmpSizeLimit: 8Gi
# Keep it 15 above --graceful-shutdown-timeout.
terminationGracePeriodSeconds: 60
nodeSelector:
  kubernetes.io/os: linux
tolerations: []
affinity: {}
topologySpreadConstraints: []
priorityClassName: system-cluster-critical
podLabels: {}
podAnnotations: {}
# Set a key to null to leave it out.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65534
  runAsGroup: 65534
  fsGroup: 65534
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
serviceAccount:
  annotations: {}

crds:
  # They are upgraded with the chart, and kept when it is uninstalled.
  install: true

# Lets Kubernetes's view, edit and admin roles read our kinds.
viewRole:
  enabled: true
# Lets the pod run as its own user on OpenShift.
openshift:
  enabled: false
# Opens Flux's NetworkPolicies to a controller outside fluxNamespace.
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
