apiVersion: radius.contrib.fluxcd.io/v1alpha1
kind: RadiusPolicy
metadata: { name: protected-data }
spec:
  groups: ['*-prod']
  retain: ['Radius.Data/*/*', 'Applications.Datastores/*/*']
  validations:
    # When a resource gets another recipe, or none, Radius deletes what the former one had made.
    - match: ['Radius.Data/*/*', 'Applications.Datastores/*/*']
      expression: |
        oldResource == null || (
          oldResource.properties.?resourceProvisioning.orValue('recipe') == 'manual' ||
          resource.properties.?resourceProvisioning.orValue('recipe') == 'recipe' &&
          resource.properties.?recipe.?name.orValue('default') ==
            oldResource.properties.?recipe.?name.orValue('default'))
      message: A database keeps its recipe. Declare a new one, and move the data there.
