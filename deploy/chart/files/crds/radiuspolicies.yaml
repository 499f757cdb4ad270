# Copied from deploy/crds/radiuspolicies.yaml by `make generate`.
# Generated from api/ by `make generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: radiuspolicies.radius.contrib.fluxcd.io
  annotations:
    kustomize.toolkit.fluxcd.io/prune: disabled
    fluxcd.controlplane.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: radius.contrib.fluxcd.io
  scope: Cluster
  names:
    kind: RadiusPolicy
    listKind: RadiusPolicyList
    plural: radiuspolicies
    singular: radiuspolicy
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
              properties:
                groups:
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 256
                    description: A glob.
                  description: Globs of the releases' Radius groups. Defaults to all.
                  minItems: 1
                  maxItems: 100
                namespaceSelector:
                  type: object
                  properties:
                    matchLabels:
                      type: object
                      additionalProperties:
                        type: string
                      description: Labels that the namespace must have.
                    matchExpressions:
                      type: array
                      items:
                        type: object
                        required:
                          - key
                          - operator
                        properties:
                          key:
                            type: string
                            minLength: 1
                            maxLength: 317
                            description: The name of a label.
                          operator:
                            type: string
                            enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                            description: How it is compared.
                          values:
                            type: array
                            items:
                              type: string
                              maxLength: 63
                            description: For In and NotIn.
                            maxItems: 100
                        x-kubernetes-validations:
                          - rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                            message: give values for In and NotIn, and for no other operator
                      description: Requirements that must all hold.
                      maxItems: 100
                  description: Chooses releases by their namespace's labels. Defaults to all.
                validations:
                  type: array
                  items:
                    type: object
                    required:
                      - expression
                    properties:
                      match:
                        type: array
                        items:
                          type: string
                          minLength: 1
                          maxLength: 256
                          description: A glob.
                        description: Globs of type/name, as in retain. Defaults to every resource.
                        minItems: 1
                        maxItems: 100
                      expression:
                        type: string
                        minLength: 1
                        maxLength: 8192
                        description: CEL over resource, oldResource and release. It must be true.
                      message:
                        type: string
                        minLength: 1
                        maxLength: 1024
                        description: What to tell whoever breaks the rule. Defaults to the expression.
                      action:
                        type: string
                        enum:
                          - Deny
                          - Warn
                        description: Whether a violation stops its file, the default, or only warns.
                  description: Rules for each resource, checked before it is written.
                  maxItems: 100
                retain:
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 1024
                    description: A glob.
                  description: Globs of type/name for resources that are never deleted.
                  maxItems: 100
                requireApproval:
                  type: array
                  items:
                    type: object
                    required:
                      - actions
                    properties:
                      actions:
                        type: array
                        items:
                          type: string
                          enum:
                            - Create
                            - Update
                            - Delete
                          description: An action.
                        minItems: 1
                        maxItems: 3
                        description: The actions that wait for an approval.
                      match:
                        type: array
                        items:
                          type: string
                          minLength: 1
                          maxLength: 256
                          description: A glob.
                        description: Globs of type/name, as in retain. Defaults to every resource.
                        minItems: 1
                        maxItems: 100
                  description: Changes that wait for an approval.
                  maxItems: 100
                freezes:
                  type: array
                  items:
                    type: object
                    properties:
                      schedule:
                        type: string
                        minLength: 1
                        maxLength: 256
                        description: When it begins, as a cron line of five fields.
                      duration:
                        type: string
                        pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                        maxLength: 32
                        description: How long it lasts after each beginning.
                        x-kubernetes-validations:
                          - rule: duration(self) >= duration('1s')
                            message: must be at least 1s
                      timeZone:
                        type: string
                        minLength: 1
                        maxLength: 64
                        description: The IANA time zone of the schedule. Defaults to UTC.
                      from:
                        type: string
                        format: date-time
                        description: When it begins.
                      to:
                        type: string
                        format: date-time
                        description: When it ends.
                    x-kubernetes-validations:
                      - rule: "has(self.schedule) ? has(self.duration) && !has(self.from) && !has(self.to) : has(self.from) && has(self.to) && !has(self.duration) && !has(self.timeZone)"
                        message: give either schedule and duration, with an optional timeZone, or from and to
                      - rule: "!has(self.from) || !has(self.to) || self.from < self.to"
                        message: from must be before to
                  description: Times at which new changes wait.
                  maxItems: 100
              description: Which releases it selects, and what holds for them.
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
                selectedReleases:
                  type: integer
                  description: How many releases it selects.
                violatingReleases:
                  type: integer
                  description: How many releases break one of its rules.
              description: What the controller last found.
              default:
                observedGeneration: -1
          description: Rules that hold for the releases that it selects, before anything is written to Radius.
