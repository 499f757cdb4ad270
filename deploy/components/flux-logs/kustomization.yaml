# With this label `flux logs` and `flux check` see the controller, and `flux uninstall` deletes it.
# It goes on the Deployment alone: on the CRD, `flux uninstall` would delete every release.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: part-of-flux.yaml
    target: { kind: Deployment, name: flux-radius-controller }
