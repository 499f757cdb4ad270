extension radius
extension kubernetes with { namespace: 'default', kubeConfig: '' }

@description('Names the environment and its namespace, as in shop-pr-42.')
param preview string

@description('Each runs in a namespace of its own.')
param applications string[]

// Radius would create these and never delete them. Declared here, they are the release's, and go last.
resource namespaces 'core/Namespace@v1' = [
  for name in concat([preview], map(applications, each => '${preview}-${each}')): {
    metadata: { name: name }
  }
]

resource environment 'Applications.Core/environments@2023-10-01-preview' = {
  name: preview
  properties: {
    compute: { kind: 'kubernetes', namespace: preview }
  }
  dependsOn: [namespaces]
}
