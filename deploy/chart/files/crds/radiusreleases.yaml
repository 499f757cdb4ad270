# Copied from deploy/crds/radiusreleases.yaml by `make generate`.
# Generated from api/ by `make generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: radiusreleases.radius.contrib.fluxcd.io
  annotations:
    kustomize.toolkit.fluxcd.io/prune: disabled
    fluxcd.controlplane.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: radius.contrib.fluxcd.io
  scope: Namespaced
  names:
    kind: RadiusRelease
    listKind: RadiusReleaseList
    plural: radiusreleases
    singular: radiusrelease
    categories:
      - all
      - fluxcd
      - fluxcd-appliers
    shortNames:
      - rr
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
                        - ConfigMap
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
                    digest:
                      type: string
                      pattern: ^sha256:[0-9a-f]{64}$
                      maxLength: 71
                      description: "For a ConfigMap: the release waits until its content has this digest."
                  description: The Flux source or the ConfigMap that holds the parameter files.
                  x-kubernetes-validations:
                    - rule: "!has(self.digest) || self.kind == 'ConfigMap'"
                      message: digest is only for a ConfigMap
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
                          - ConfigMap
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
                      digest:
                        type: string
                        pattern: ^sha256:[0-9a-f]{64}$
                        maxLength: 71
                        description: "For a ConfigMap: the release waits until its content has this digest."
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
                    x-kubernetes-validations:
                      - rule: "!has(self.digest) || self.kind == 'ConfigMap'"
                        message: digest is only for a ConfigMap
                  description: The only sources that templates, their modules and their config may come from. Defaults to sourceRef.
                  maxItems: 32
                resourceTypes:
                  type: array
                  items:
                    type: string
                    maxLength: 1024
                    description: The path of a manifest, in a template source or else in sourceRef.
                    x-kubernetes-validations:
                      - rule: "!self.matches('(^|/)[.][.](/|$)')"
                        message: must stay inside the source, without '..'
                  description: Manifests of Radius resource types, which are registered before the templates that use them.
                  maxItems: 100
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
                registrySecretRef:
                  type: object
                  required:
                    - name
                  properties:
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      description: The name of a Secret of type kubernetes.io/dockerconfigjson, in the release's namespace.
                  description: Credentials for the private registries that hold Bicep modules and extensions.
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
                healthyFor:
                  type: string
                  pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                  maxLength: 32
                  description: How long all must stay healthy before Ready, the prune, the outputs and the history. Defaults to 0s.
                healthCheckExprs:
                  type: array
                  items:
                    type: object
                    required:
                      - apiVersion
                      - kind
                      - current
                    properties:
                      apiVersion:
                        type: string
                        minLength: 1
                        maxLength: 1024
                        description: The API group and version of the objects. Any version of the group matches.
                      kind:
                        type: string
                        minLength: 1
                        maxLength: 1024
                        description: Their kind.
                      inProgress:
                        type: string
                        minLength: 1
                        maxLength: 4096
                        description: A CEL expression that holds while an object is not ready yet.
                      failed:
                        type: string
                        minLength: 1
                        maxLength: 4096
                        description: A CEL expression that holds when it has failed.
                      current:
                        type: string
                        minLength: 1
                        maxLength: 4096
                        description: A CEL expression that holds when it is healthy.
                  description: How to judge the declared Kubernetes objects of a kind, in place of kstatus.
                  maxItems: 100
                force:
                  type: boolean
                  description: Whether a Kubernetes object whose immutable field has changed is deleted and made again, unless it is retained.
                commonMetadata:
                  type: object
                  properties:
                    labels:
                      type: object
                      additionalProperties:
                        type: string
                      description: Labels to add.
                    annotations:
                      type: object
                      additionalProperties:
                        type: string
                      description: Annotations to add.
                  description: Is added to the declared Kubernetes objects and the outputs, and wins over their own.
                suspend:
                  type: boolean
                  description: Stops reconciling, apart from a run in progress.
                dependsOn:
                  type: array
                  items:
                    type: object
                    required:
                      - name
                    properties:
                      apiVersion:
                        type: string
                        maxLength: 317
                        pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z][-a-z0-9]*$
                        description: Needed for any kind but RadiusRelease and RadiusCredential.
                      kind:
                        type: string
                        maxLength: 63
                        pattern: ^[A-Za-z][-A-Za-z0-9]*$
                        description: Defaults to RadiusRelease.
                      name:
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        description: Its name.
                      namespace:
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        description: Its namespace. Defaults to this release's.
                      readyExpr:
                        type: string
                        maxLength: 4096
                        description: A CEL expression over dep and self that takes the place of the usual check.
                    x-kubernetes-validations:
                      - rule: has(self.apiVersion) || !has(self.kind) || self.kind in ['RadiusRelease', 'RadiusCredential']
                        message: give the apiVersion of this kind
                      - rule: has(self.kind) || !has(self.apiVersion) || self.apiVersion.startsWith('radius.contrib.fluxcd.io/')
                        message: give the kind for this apiVersion
                  description: Releases, credentials and other objects that must be ready before this one is reconciled.
                  maxItems: 100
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
                driftDetection:
                  type: object
                  properties:
                    mode:
                      type: string
                      enum:
                        - enabled
                        - warn
                        - disabled
                      description: Whether drift is repaired, the default, or only reported.
                    ignore:
                      type: array
                      items:
                        type: object
                        required:
                          - paths
                        properties:
                          paths:
                            type: array
                            items:
                              type: string
                              pattern: ^(/.*)?$
                              maxLength: 1024
                            maxItems: 100
                            description: JSON pointers.
                          target:
                            type: object
                            properties:
                              kind:
                                type: string
                                minLength: 1
                                maxLength: 1024
                                description: A kind of workload, or a Radius type. It may be a glob.
                              name:
                                type: string
                                minLength: 1
                                maxLength: 1024
                                description: A name. It may be a glob.
                              namespace:
                                type: string
                                minLength: 1
                                maxLength: 1024
                                description: A namespace, or a Radius group. It may be a glob.
                            description: What the paths apply to. Defaults to everything.
                      description: Fields that others may change.
                      maxItems: 100
                  description: What happens when resources or their workloads are changed by other means.
                remediation:
                  type: object
                  properties:
                    retries:
                      type: integer
                      minimum: 0
                      description: How often a failed rollout is tried again. Defaults to 0.
                    rollback:
                      type: boolean
                      description: Whether the last good version is then deployed again.
                  description: When to give up on a failed rollout. Without it, the release retries for ever.
                rollbackTo:
                  type: integer
                  minimum: 1
                  description: Holds the release at this version of its history.
                approvePlan:
                  type: string
                  pattern: ^(auto|manual|plan-[0-9a-f]+)$
                  maxLength: 64
                  description: With manual, a change waits until this field, or the annotation that flux radius approve sets, has the pending plan's ID. Defaults to auto.
                writeOutputsTo:
                  type: object
                  properties:
                    configMapName:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      description: A ConfigMap for the outputs that are not secure.
                    secretName:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      description: A Secret for all the outputs.
                  description: Where the templates' outputs go, in the release's namespace.
                  x-kubernetes-validations:
                    - rule: has(self.configMapName) || has(self.secretName)
                      message: name a ConfigMap or a Secret
                engine:
                  type: string
                  enum:
                    - Auto
                    - Direct
                    - Radius
                  description: What deploys the files. The default, Auto, hands to Radius's engine only those that Direct cannot run.
                serviceAccountName:
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                  description: The service account, in this namespace, whose permissions apply. Defaults to the controller's --default-service-account, else to default unless the controller trusts this namespace.
                kubeConfig:
                  type: object
                  properties:
                    secretRef:
                      type: object
                      required:
                        - name
                      properties:
                        name:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          description: The name of a Secret in this namespace.
                        key:
                          type: string
                          minLength: 1
                          maxLength: 253
                          description: The key that holds the kubeconfig. Defaults to value, then value.yaml.
                    configMapRef:
                      type: object
                      required:
                        - name
                      properties:
                        name:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          description: "A ConfigMap in this namespace with provider: generic and address, and optionally ca.crt, audiences and serviceAccountName."
                  description: Another cluster, which has Radius and its workloads. Immutable.
                  x-kubernetes-validations:
                    - rule: has(self.secretRef) != has(self.configMapRef)
                      message: needs exactly one of secretRef and configMapRef
                radius:
                  type: object
                  required:
                    - url
                  properties:
                    url:
                      type: string
                      maxLength: 2048
                      description: Radius's base URL, up to and including /apis/api.ucp.dev/v1alpha3.
                      x-kubernetes-validations:
                        - rule: self.matches('^https?://[^/@?#[:space:]]+(/[^?#[:space:]]*)?$') && isURL(self)
                          message: "must be an http or https URL without a user, a password or a query: credentials go in secretRef"
                    secretRef:
                      type: object
                      required:
                        - name
                      properties:
                        name:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          description: A Secret in this namespace with token, ca.crt, or tls.crt and tls.key.
                    insecure:
                      type: boolean
                      description: Lets credentials go to an http URL, unencrypted.
                  description: A Radius behind a URL. Immutable, except for insecure.
                takeOwnership:
                  type: boolean
                  description: Whether to overwrite resources that were made by hand or by another cluster.
              description: What to deploy, and how.
              x-kubernetes-validations:
                - rule: has(self.group) == has(oldSelf.group) && (!has(self.group) || self.group == oldSelf.group)
                  message: "group is immutable: create another release for another group"
                - rule: has(self.kubeConfig) == has(oldSelf.kubeConfig) && (!has(self.kubeConfig) || self.kubeConfig == oldSelf.kubeConfig)
                  message: "kubeConfig is immutable: change the content of its Secret or ConfigMap, or create another object for another cluster"
                - rule: has(self.radius) == has(oldSelf.radius) && (!has(self.radius) || (self.radius.url == oldSelf.radius.url && has(self.radius.secretRef) == has(oldSelf.radius.secretRef) && (!has(self.radius.secretRef) || self.radius.secretRef == oldSelf.radius.secretRef)))
                  message: "radius is immutable, except for insecure: change the content of its Secret, or create another object for another Radius"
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
                  description: Ready, Reconciling and Stalled, as kstatus reads them, and Healthy and Drifted.
                lastHandledReconcileAt:
                  type: string
                  description: The last value of the reconcile.fluxcd.io/requestedAt annotation.
                lastHandledForceAt:
                  type: string
                  description: The last value of the reconcile.fluxcd.io/forceAt annotation.
                lastHandledRollbackAt:
                  type: string
                  description: The last value of the radius.contrib.fluxcd.io/rollback-at annotation.
                lastAppliedRevision:
                  type: string
                  description: The last revision of sourceRef that became ready.
                lastAppliedOriginRevision:
                  type: string
                  description: The commit that this revision was built from, if its artifact says so.
                lastAppliedSources:
                  type: array
                  items:
                    type: object
                    required:
                      - kind
                      - name
                      - revision
                    properties:
                      kind:
                        type: string
                        enum:
                          - GitRepository
                          - OCIRepository
                          - Bucket
                          - ExternalArtifact
                          - ConfigMap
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
                  description: The revision of each source that was healthy last.
                lastAttemptedDigest:
                  type: string
                  description: A keyed hash of the files and values that were rendered last, as in history.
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
                          - ConfigMap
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
                          - Radius
                        description: What deploys it.
                      engineReason:
                        type: string
                        description: Why Radius's engine deploys it.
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
                  description: One for each parameter file, as far as the status has room.
                warnings:
                  type: array
                  items:
                    type: string
                  description: Warnings that concern no single file.
                locations:
                  type: object
                  additionalProperties:
                    type: string
                  description: The file and line that declare each resource, if the status has room.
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
                          attempt:
                            type: string
                            description: A random text by which a write that may be under way can be recognised.
                          started:
                            type: string
                            description: A keyed hash of an unfinished write, and of what it has started in Kubernetes.
                          interrupted:
                            type: string
                            description: The write whose wait in Radius the release has tried to end.
                          occasion:
                            type: string
                            description: "For a Job: a keyed hash of the inputs with which it was last run."
                          completed:
                            type: string
                            description: "For a Job: a keyed hash of the spec that has completed last."
                          secretsRead:
                            type: array
                            items:
                              type: string
                            description: Keyed hashes of the Secret values that its pods have started with.
                          record:
                            type: string
                            description: A keyed hash of Radius's record after that deployment.
                          workloads:
                            type: array
                            items:
                              type: object
                              required:
                                - key
                                - digest
                              properties:
                                key:
                                  type: string
                                digest:
                                  type: string
                            description: Its workloads, each with a keyed hash.
                          secretFields:
                            type: array
                            items:
                              type: string
                            description: JSON pointers of the fields that held secure values.
                          departing:
                            type: boolean
                            description: No file declares it any more.
                          formerOwner:
                            type: string
                            description: The owner tag that it still has, if it was taken over without a write.
                          owned:
                            type: boolean
                            description: "For what the engine writes without an owner tag: the release made it, or was told to take it over."
                          addedVersions:
                            type: array
                            items:
                              type: string
                            description: "For a resource type that the release created: the API versions that it added."
                    handOffs:
                      type: array
                      items:
                        type: object
                        required:
                          - path
                        properties:
                          path:
                            type: string
                          fingerprint:
                            type: string
                            description: A keyed hash of the last submission, if that succeeded.
                          submission:
                            type: string
                            description: The name of a deployment that has not been seen to end.
                          resources:
                            type: array
                            items:
                              type: string
                            description: The IDs that the engine has reported.
                          claimed:
                            type: array
                            items:
                              type: string
                            description: The IDs without an owner tag that are the release's once they are written.
                      description: One for each file that Radius's engine deploys.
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
                pendingPlan:
                  type: object
                  required:
                    - id
                    - summary
                    - inputs
                    - covers
                  properties:
                    id:
                      type: string
                      description: The value of approvePlan, or of the annotation, that approves it.
                    summary:
                      type: string
                    inputs:
                      type: string
                      description: A keyed hash of the files and values that it was made from.
                    covers:
                      type: array
                      items:
                        type: string
                      description: A short hash of each of its changes.
                  description: The plan that waits for approval, or is approved and not yet complete.
                freeze:
                  type: object
                  required:
                    - id
                  properties:
                    id:
                      type: string
                      description: The value of the annotation that lets this revision go out.
                    until:
                      type: string
                      format: date-time
                      description: The time of the thaw.
                    overridden:
                      type: boolean
                      description: This revision may go out all the same.
                  description: The freeze that a change waits for.
                violatedPolicies:
                  type: array
                  items:
                    type: string
                  description: The policies with a rule that the release breaks.
                seeds:
                  type: array
                  items:
                    type: object
                    required:
                      - path
                      - seed
                    properties:
                      path:
                        type: string
                        description: The parameter file.
                      seed:
                        type: object
                        required:
                          - release
                          - path
                        properties:
                          release:
                            type: string
                          path:
                            type: string
                          proof:
                            type: string
                            description: A keyed hash that shows that the controller has handed it over from that release.
                      awaited:
                        type: object
                        required:
                          - release
                          - path
                        properties:
                          release:
                            type: string
                          path:
                            type: string
                          proof:
                            type: string
                            description: A keyed hash that shows that the controller has handed it over from that release.
                        description: The seed of another release's file that still holds its resources.
                      unconfirmed:
                        type: string
                        enum:
                          - Inherited
                          - InDoubt
                        description: "Until it is deployed: whether it clearly continues the file that had its resources."
                  description: "For a renamed or moved file: what newGuid() and deployment().name are derived from."
                renderer:
                  type: string
                  description: The versions of the controller and of Bicep with which all was last deployed.
                keyDigest:
                  type: string
                  description: Identifies the key from which newGuid() was derived.
                history:
                  type: array
                  items:
                    type: object
                    required:
                      - version
                      - revision
                      - digest
                      - deployedAt
                    properties:
                      version:
                        type: integer
                      revision:
                        type: string
                        description: Of sourceRef.
                      digest:
                        type: string
                        description: A keyed hash of its files and values.
                      deployedAt:
                        type: string
                        format: date-time
                      secret:
                        type: string
                        description: The name of the Secret that holds it.
                      previous:
                        type: integer
                        minimum: 1
                        maximum: 2147483648
                        description: The version that ran before it.
                      sources:
                        type: array
                        items:
                          type: object
                          required:
                            - kind
                            - name
                            - revision
                          properties:
                            kind:
                              type: string
                              enum:
                                - GitRepository
                                - OCIRepository
                                - Bucket
                                - ExternalArtifact
                                - ConfigMap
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
                        description: The revision of each source, sourceRef first.
                      causes:
                        type: array
                        items:
                          type: string
                        description: The inputs that differ from those of the version that ran before.
                      changes:
                        type: array
                        items:
                          type: string
                        description: The resources that differ from those of the version that ran before.
                  description: The versions that became ready, newest first.
                failedAttempts:
                  type: array
                  items:
                    type: object
                    required:
                      - digest
                      - failedAt
                      - reason
                      - message
                    properties:
                      digest:
                        type: string
                        description: A keyed hash of its inputs.
                      failedAt:
                        type: string
                        format: date-time
                        description: When it failed first.
                      reason:
                        type: string
                      message:
                        type: string
                      previous:
                        type: integer
                        minimum: 1
                        maximum: 2147483648
                        description: The version that ran before it.
                      sources:
                        type: array
                        items:
                          type: object
                          required:
                            - kind
                            - name
                            - revision
                          properties:
                            kind:
                              type: string
                              enum:
                                - GitRepository
                                - OCIRepository
                                - Bucket
                                - ExternalArtifact
                                - ConfigMap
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
                        description: The revision of each source, sourceRef first.
                      causes:
                        type: array
                        items:
                          type: string
                        description: The inputs that differ from those of the version that ran before.
                  description: The last inputs that did not become ready, newest first.
                runningVersion:
                  type: integer
                  description: The version that was healthy last. An automatic rollback goes to it.
                probation:
                  type: object
                  required:
                    - fallback
                    - until
                  properties:
                    fallback:
                      type: integer
                      description: The version that ran before it.
                    until:
                      type: string
                      format: date-time
                  description: Until when the running version is rolled back if it turns unhealthy.
                healthySince:
                  type: string
                  format: date-time
                  description: "With healthyFor: since when all has been healthy, and nothing has been written."
                incident:
                  type: object
                  required:
                    - reason
                    - since
                  properties:
                    reason:
                      type: string
                      description: Of the last failure.
                    since:
                      type: string
                      format: date-time
                  description: Present from a failure that raised an alert until the release is ready again.
                remediation:
                  type: object
                  required:
                    - inputs
                    - failures
                    - message
                  properties:
                    inputs:
                      type: string
                      description: A keyed hash of the inputs that failed.
                    failures:
                      type: integer
                    message:
                      type: string
                      description: Of the last failure.
                  description: The failed attempts that count against remediation.retries.
              description: What the controller last did.
              default:
                observedGeneration: -1
          description: Deploys the Bicep parameter files of a Flux source to Radius.
