# For a controller outside flux-system. The policy itself must stay in flux-system, so set the
# controller's namespace in a kustomization below the one that lists this component.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - network-policy.yaml
replacements:
  - source:
      kind: Deployment
      name: flux-radius-controller
      fieldPath: metadata.namespace
    targets:
      - select:
          kind: NetworkPolicy
          name: allow-flux-radius-controller
        fieldPaths:
          - spec.ingress.0.from.0.namespaceSelector.matchLabels.[kubernetes.io/metadata.name]
