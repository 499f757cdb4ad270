# The Flux Operator undoes a patch of its CRDs unless the FluxInstance has it. Add these to yours.
# They are those of ../2.9. For an older Flux, put in the contents of that version's two files.
apiVersion: fluxcd.controlplane.io/v1
kind: FluxInstance
metadata:
  name: flux
  namespace: flux-system
spec:
  distribution:
    version: 2.9.x
    registry: registry.example.com/fluxcd
  kustomize:
    patches:
      - target: { kind: CustomResourceDefinition, name: alerts.notification.toolkit.fluxcd.io }
        patch: |
          - op: test
            path: /spec/versions/0/name
            value: v1beta3
          - op: add
            path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/eventSources/items/properties/kind/enum/-
            value: RadiusRelease
          - op: add
            path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/eventSources/items/properties/kind/enum/-
            value: RadiusCredential
      - target: { kind: CustomResourceDefinition, name: receivers.notification.toolkit.fluxcd.io }
        patch: |
          - op: test
            path: /spec/versions/0/name
            value: v1
          - op: add
            path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/resources/items/properties/kind/enum/-
            value: RadiusRelease
          - op: add
            path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/resources/items/properties/kind/enum/-
            value: RadiusCredential
