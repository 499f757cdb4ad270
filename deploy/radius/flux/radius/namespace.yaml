# Radius works under no other name.
apiVersion: v1
kind: Namespace
metadata:
  name: radius-system
  annotations:
    # It holds Radius's records, its encryption key and the Terraform state of recipes.
    kustomize.toolkit.fluxcd.io/prune: disabled
