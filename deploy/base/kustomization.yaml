apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../crds
  - rbac.yaml
  - view-role.yaml
  - critical-pods.yaml
  - deployment.yaml
