// For Radius.Security/secrets.
param context object

extension kubernetes with {
  kubeConfig: ''
  namespace: context.runtime.kubernetes.namespace
} as kubernetes

var name = context.resource.name
var scope = '/planes/kubernetes/local/namespaces/${context.runtime.kubernetes.namespace}/providers'

resource secret 'core/Secret@v1' = {
  metadata: { name: name }
  stringData: toObject(items(context.resource.properties.data), item => item.key, item => item.value.value)
}

output result object = { resources: ['${scope}/core/Secret/${name}'] }
