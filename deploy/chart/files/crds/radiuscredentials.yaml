# Copied from deploy/crds/radiuscredentials.yaml by `make generate`.
# Generated from api/ by `make generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: radiuscredentials.radius.contrib.fluxcd.io
  annotations:
    kustomize.toolkit.fluxcd.io/prune: disabled
    fluxcd.controlplane.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: radius.contrib.fluxcd.io
  scope: Namespaced
  names:
    kind: RadiusCredential
    listKind: RadiusCredentialList
    plural: radiuscredentials
    singular: radiuscredential
    categories:
      - all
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
                - interval
              properties:
                aws:
                  type: object
                  properties:
                    accessKey:
                      type: object
                      required:
                        - secretRef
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
                              description: A Secret in this namespace with the keys accessKeyId and secretAccessKey.
                    irsa:
                      type: object
                      required:
                        - roleARN
                      properties:
                        roleARN:
                          type: string
                          minLength: 1
                          maxLength: 2048
                          description: The IAM role that Radius's service accounts assume.
                  description: The credential for AWS.
                  x-kubernetes-validations:
                    - rule: has(self.accessKey) != has(self.irsa)
                      message: give either accessKey or irsa
                azure:
                  type: object
                  required:
                    - tenantId
                    - clientId
                  properties:
                    tenantId:
                      type: string
                      minLength: 1
                      maxLength: 128
                      description: The Entra tenant.
                    clientId:
                      type: string
                      minLength: 1
                      maxLength: 128
                      description: The application or managed identity.
                    secretRef:
                      type: object
                      required:
                        - name
                      properties:
                        name:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          description: A Secret in this namespace with the key clientSecret. Without one, Radius uses workload identity.
                  description: The credential for Azure.
                interval:
                  type: string
                  pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                  maxLength: 32
                  description: How often the credential is checked against Radius.
                  x-kubernetes-validations:
                    - rule: duration(self) >= duration('1s')
                      message: must be at least 1s
                suspend:
                  type: boolean
                  description: Stops reconciling.
                deletionPolicy:
                  type: string
                  enum:
                    - Orphan
                    - Delete
                  description: Whether deleting this object deletes the credential in Radius. Defaults to Orphan.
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
              description: The credential that Radius uses for one cloud.
              x-kubernetes-validations:
                - rule: has(self.aws) != has(self.azure)
                  message: give either aws or azure
                - rule: has(self.aws) == has(oldSelf.aws)
                  message: "the cloud is immutable: create another RadiusCredential"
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
              description: What the controller last did.
              default:
                observedGeneration: -1
          description: Registers Radius's credential for Azure or AWS.
