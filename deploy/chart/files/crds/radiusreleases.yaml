# Copied from deploy/crds/radiusreleases.yaml by `make generate`.
# Generated from api/ by `make generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: radiusreleases.radius.contrib.fluxcd.io
spec:
  group: radius.contrib.fluxcd.io
  scope: Namespaced
  names:
    kind: RadiusRelease
    listKind: RadiusReleaseList
    plural: radiusreleases
    singular: radiusrelease
    categories:
      - fluxcd
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Source
          type: string
          jsonPath: .spec.sourceRef.name
          priority: 1
        - name: Revision
          type: string
          jsonPath: .status.lastAppliedRevision
          priority: 1
        - name: Suspended
          type: boolean
          jsonPath: .spec.suspend
          priority: 1
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Status
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
      schema:
        openAPIV3Schema:
          type: object
          required:
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - sourceRef
                - interval
                - prune
              properties:
                sourceRef:
                  type: object
                  required:
                    - kind
                    - name
                  properties:
                    apiVersion:
                      type: string
                      minLength: 1
                      maxLength: 1024
                      description: Accepted as in Flux, and not needed.
                    kind:
                      type: string
                      enum:
                        - GitRepository
                        - OCIRepository
                        - Bucket
                        - ExternalArtifact
                      description: The kind of the source.
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      description: The name of the source.
                    namespace:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      description: The namespace of the source. Defaults to the release's.
                  description: The Flux source that holds the parameter files.
                path:
                  type: string
                  maxLength: 1024
                  description: A folder, searched recursively, one parameter file or one .bicep file. Defaults to the root.
                  x-kubernetes-validations:
                    - rule: "!self.matches('(^|/)[.][.](/|$)')"
                      message: must stay inside the source, without '..'
                include:
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 1024
                    description: A glob.
                  description: Globs under path that choose parameter files. Defaults to all.
                  maxItems: 100
                exclude:
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 1024
                    description: A glob.
                  description: Globs under path of parameter files to leave out.
                  maxItems: 100
                templateSources:
                  type: array
                  items:
                    type: object
                    required:
                      - kind
                      - name
                    properties:
                      kind:
                        type: string
                        enum:
                          - GitRepository
                          - OCIRepository
                          - Bucket
                          - ExternalArtifact
                        description: The kind of the source.
                      name:
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        description: The name of the source.
                      namespace:
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        description: The namespace of the source. Defaults to the release's.
                      path:
                        type: string
                        maxLength: 1024
                        description: The folder that templates are looked up from. Defaults to the root.
                        x-kubernetes-validations:
                          - rule: "!self.matches('(^|/)[.][.](/|$)')"
                            message: must stay inside the source, without '..'
                      alias:
                        type: string
                        maxLength: 253
                        pattern: ^[^/\\]+$
                        description: The folder name in `using '../<alias>/…'`. Defaults to the name of the source.
                  description: The only sources that templates, their modules and their config may come from. Defaults to sourceRef.
                  maxItems: 32
                group:
                  type: string
                  maxLength: 253
                  pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                  description: The Radius resource group, created if absent. Defaults to the release's name. Immutable.
                environment:
                  type: string
                  minLength: 1
                  maxLength: 1024
                  description: The name or ID of the environment for a template's environment parameter.
                application:
                  type: string
                  minLength: 1
                  maxLength: 1024
                  description: The name or ID of the application for a template's application parameter, created if absent.
                parameters:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  description: Values for every template that declares them. They override all others.
                parametersFrom:
                  type: array
                  items:
                    type: object
                    required:
                      - kind
                      - name
                    properties:
                      kind:
                        type: string
                        enum:
                          - Secret
                          - ConfigMap
                        description: The kind of the object.
                      name:
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        description: The name of the object, in the release's namespace.
                      optional:
                        type: boolean
                        description: Whether the release goes on without it.
                      key:
                        type: string
                        minLength: 1
                        maxLength: 253
                        description: The one key to read. Defaults to every key.
                      parameter:
                        type: string
                        minLength: 1
                        maxLength: 255
                        description: The parameter that the key sets. Defaults to the name of the key.
                    x-kubernetes-validations:
                      - rule: "!has(self.parameter) || has(self.key)"
                        message: parameter needs a key
                  description: Secrets and ConfigMaps with values that override the parameter files. A later one wins.
                  maxItems: 100
                env:
                  type: object
                  additionalProperties:
                    type: string
                  description: What readEnvironmentVariable sees. It overrides envFrom.
                envFrom:
                  type: array
                  items:
                    type: object
                    required:
                      - kind
                      - name
                    properties:
                      kind:
                        type: string
                        enum:
                          - Secret
                          - ConfigMap
                        description: The kind of the object.
                      name:
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        description: The name of the object, in the release's namespace.
                      optional:
                        type: boolean
                        description: Whether the release goes on without it.
                  description: Secrets and ConfigMaps whose keys readEnvironmentVariable sees.
                  maxItems: 100
                interval:
                  type: string
                  pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                  maxLength: 32
                  description: How often the release is checked against Radius.
                  x-kubernetes-validations:
                    - rule: duration(self) >= duration('1s')
                      message: must be at least 1s
                retryInterval:
                  type: string
                  pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                  maxLength: 32
                  description: How long to wait after a failure. Defaults to a growing delay from 750ms.
                  x-kubernetes-validations:
                    - rule: duration(self) >= duration('1s')
                      message: must be at least 1s
                timeout:
                  type: string
                  pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                  maxLength: 32
                  description: How long one reconcile may take. Defaults to 15m.
                  x-kubernetes-validations:
                    - rule: duration(self) >= duration('1s')
                      message: must be at least 1s
                suspend:
                  type: boolean
                  description: Stops reconciling, apart from a run in progress.
                prune:
                  type: boolean
                  description: Whether resources that leave the sources are deleted.
                retain:
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 1024
                    description: A glob.
                  description: Globs of type/name for resources that are never deleted.
                  maxItems: 100
                deletionPolicy:
                  type: string
                  enum:
                    - MirrorPrune
                    - Delete
                    - Orphan
                  description: What happens to the resources when the release is deleted. The default, MirrorPrune, follows prune.
                takeOwnership:
                  type: boolean
                  description: Whether to overwrite resources that were made by hand or by another cluster.
              description: What to deploy, and how.
              x-kubernetes-validations:
                - rule: has(self.group) == has(oldSelf.group) && (!has(self.group) || self.group == oldSelf.group)
                  message: "group is immutable: create another release for another group"
            status:
              type: object
              properties:
                observedGeneration:
                  type: integer
                  format: int64
                  description: The last generation that became ready or stalled.
                conditions:
                  type: array
                  items:
                    type: object
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                        description: Whether the condition holds.
                      reason:
                        type: string
                      message:
                        type: string
                        maxLength: 32768
                      observedGeneration:
                        type: integer
                        format: int64
                      lastTransitionTime:
                        type: string
                        format: date-time
                  description: Ready, Reconciling and Stalled, as kstatus reads them.
                lastHandledReconcileAt:
                  type: string
                  description: The last value of the reconcile.fluxcd.io/requestedAt annotation.
                lastAppliedRevision:
                  type: string
                  description: The last revision of sourceRef that became ready.
                lastAttemptedRevision:
                  type: string
                  description: The last revision of sourceRef that was tried.
                sources:
                  type: array
                  items:
                    type: object
                    required:
                      - kind
                      - name
                      - revision
                      - digest
                    properties:
                      kind:
                        type: string
                        enum:
                          - GitRepository
                          - OCIRepository
                          - Bucket
                          - ExternalArtifact
                        description: The kind of the source.
                      name:
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        description: The name of the source.
                      namespace:
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        description: The namespace of the source. Defaults to the release's.
                      revision:
                        type: string
                      digest:
                        type: string
                  description: The artifacts of the last attempt.
                environment:
                  type: string
                  description: The environment that the controller chose. It holds while it exists.
                application:
                  type: string
                  description: The application that the controller chose. It holds while it exists.
                deployments:
                  type: array
                  items:
                    type: object
                    required:
                      - path
                      - state
                    properties:
                      path:
                        type: string
                        description: The parameter file, or the template that is deployed alone.
                      template:
                        type: string
                        description: The path of its template.
                      source:
                        type: string
                        description: The source of its template, as kind/name.
                      engine:
                        type: string
                        enum:
                          - Direct
                        description: What deploys it.
                      state:
                        type: string
                        enum:
                          - Ready
                          - Waiting
                          - Failed
                          - Stalled
                        description: How its last attempt ended.
                      message:
                        type: string
                        description: Why it is not ready.
                      warnings:
                        type: array
                        items:
                          type: string
                        description: The compiler's warnings.
                  description: One for each parameter file.
                warnings:
                  type: array
                  items:
                    type: string
                  description: Warnings that concern no single file.
                inventory:
                  type: object
                  required:
                    - version
                    - entries
                  properties:
                    version:
                      type: integer
                      description: The version of this format.
                    entries:
                      type: array
                      items:
                        type: object
                        required:
                          - id
                          - apiVersion
                        properties:
                          id:
                            type: string
                          apiVersion:
                            type: string
                          files:
                            type: array
                            items:
                              type: string
                            description: The parameter files that declare it.
                          fingerprint:
                            type: string
                            description: A keyed hash of what was last deployed.
                          departing:
                            type: boolean
                            description: No file declares it any more.
                    claims:
                      type: array
                      items:
                        type: string
                      description: IDs that the release declares and has not been able to write yet.
                    rendered:
                      type: object
                      required:
                        - generation
                        - digests
                      properties:
                        generation:
                          type: integer
                          format: int64
                        digests:
                          type: array
                          items:
                            type: string
                      description: The inputs for which entries and claims are all that the release declares.
                  description: The resources that the release must one day delete or let go of.
              description: What the controller last did.
              default:
                observedGeneration: -1
          description: Deploys the Bicep parameter files of a Flux source to Radius.
