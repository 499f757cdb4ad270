# Lets Flux 2.8's Alerts and Receivers name a RadiusRelease or a RadiusCredential.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: alerts.json
    target: { kind: CustomResourceDefinition, name: alerts.notification.toolkit.fluxcd.io }
  - path: receivers.json
    target: { kind: CustomResourceDefinition, name: receivers.notification.toolkit.fluxcd.io }
