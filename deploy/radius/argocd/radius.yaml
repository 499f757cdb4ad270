apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  # It has no finalizer, so deleting it leaves Radius and its encryption key.
  name: radius
  namespace: argocd
spec:
  project: default
  destination: { server: https://kubernetes.default.svc, namespace: radius-system }
  source:
    repoURL: ghcr.io/radius-project/helm-chart
    chart: radius
    # To upgrade, change this by one minor version at a time.
    targetRevision: 0.60.0
    helm:
      releaseName: radius
      valuesObject:
        # Argo CD would run this hook before every sync, and it looks for a Helm release that is not there.
        preupgrade: { enabled: false }
  syncPolicy:
    # The CRD resources.ucp.dev is Radius's database, so a person decides what is pruned.
    automated: { prune: false, selfHeal: true }
    syncOptions: [CreateNamespace=true, RespectIgnoreDifferences=true]
  # The chart makes these anew on every render, since Argo CD gives it no cluster to look them up in.
  ignoreDifferences:
    - { kind: Secret, name: ucp-cert, jsonPointers: [/data] }
    - { kind: Secret, name: controller-cert, jsonPointers: [/data] }
    - kind: Secret
      name: radius-encryption-key
      jsonPointers: [/data, /metadata/annotations/radius.dev~1last-rotation]
    - kind: Secret
      name: database-secret
      # As the chart writes it, and as the cluster stores it.
      jsonPointers: [/stringData/POSTGRES_PASSWORD, /data/POSTGRES_PASSWORD]
    - group: apiregistration.k8s.io
      kind: APIService
      name: v1alpha3.api.ucp.dev
      jsonPointers: [/spec/caBundle]
    - group: admissionregistration.k8s.io
      kind: ValidatingWebhookConfiguration
      name: recipe-webhook.radapp.io
      jsonPointers: [/webhooks/0/clientConfig/caBundle]
