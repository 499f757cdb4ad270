apiVersion: radius.contrib.fluxcd.io/v1alpha1
kind: RadiusPolicy
metadata: { name: protected-data }
spec:
  groups: ['*-prod']
  retain: ['Radius.Data/*/*', 'Applications.Datastores/*/*']
  validations:
    # Radius forgets what a recipe has made once the resource becomes manual.
    - match: ['Radius.Data/*/*', 'Applications.Datastores/*/*']
      expression: |
        oldResource == null ||
          oldResource.properties.?resourceProvisioning.orValue('recipe') == 'manual' ||
          resource.properties.?resourceProvisioning.orValue('recipe') == 'recipe'
      message: A database keeps its recipe. Declare a new one, and move the data there.
