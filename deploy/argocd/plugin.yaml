# The image has this file where Argo CD looks for it. It is not a Kubernetes object.
apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: flux-radius
spec:
  # There is no `discover`, so that the plugin takes over no Application that does not name it.
  generate:
    command: [flux-radius, bundle]
  # What Argo CD's form shows. Every other flag of `flux-radius bundle` is a parameter too.
  parameters:
    static:
      - name: group
        tooltip: The Radius resource group. Defaults to the name of the Application.
      - name: environment
        tooltip: The name or ID of the Radius environment.
      - name: prune
        tooltip: Deletes the resources that leave the files.
        itemType: boolean
      - name: parameter
        tooltip: Values for every template that declares them.
        collectionType: map
      - name: template-source
        tooltip: The ConfigMaps of other Applications that hold the templates, as [alias=]name[:path].
        collectionType: array
      - name: templates-only
        tooltip: Publishes the templates for other Applications, and deploys nothing.
        itemType: boolean
      - name: sync-wave
        tooltip: The wave of the objects, if the Application has others in waves or hooks.
      - name: revision
        tooltip:
          The revision to report. With $ARGOCD_APP_REVISION, every commit makes the Application OutOfSync.
      - name: release
        tooltip: A file with a RadiusRelease to start from.
      - name: spec
        tooltip: More fields of the release's spec, as YAML.
