apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  # The name and namespace that `rad install` uses, so this takes over its release.
  name: radius
  namespace: radius-system
spec:
  interval: 10m
  timeout: 10m
  chartRef: { kind: OCIRepository, name: radius }
  # Helm alone never upgrades the chart's CRDs. CreateReplace updates them in place and deletes none.
  # A failure is retried, never rolled back: a rollback would restore the keys from before a rotation.
  install:
    crds: CreateReplace
    strategy: { name: RetryOnFailure }
  upgrade:
    crds: CreateReplace
    strategy: { name: RetryOnFailure }
  driftDetection:
    mode: enabled
    ignore:
      # The chart's CronJob rotates it.
      - paths: ['']
        target: { kind: Secret, name: radius-encryption-key }
  values:
    # Its version check refuses an upgrade to the same version, and so every change of values.
    preupgrade: { enabled: false }
  postRenderers:
    - kustomize:
        patches:
          # Radius's records outlive an uninstall, so their key must too.
          # This also drops the date of the last rotation, which each upgrade would overwrite.
          - target: { kind: Secret, name: radius-encryption-key }
            patch: |
              - op: add
                path: /metadata/annotations
                value: { helm.sh/resource-policy: keep }
          # With database.enabled, each upgrade would make a new password that PostgreSQL does not know.
          # Supply this Secret yourself.
          - target: { kind: Secret, name: database-secret }
            patch: |
              $patch: delete
              apiVersion: v1
              kind: Secret
              metadata:
                name: database-secret
