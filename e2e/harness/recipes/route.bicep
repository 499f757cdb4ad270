// For Radius.Compute/routes.
param context object

extension kubernetes with {
  kubeConfig: ''
  namespace: context.runtime.kubernetes.namespace
} as kubernetes

var name = context.resource.name
var scope = '/planes/kubernetes/local/namespaces/${context.runtime.kubernetes.namespace}/providers'

#disable-next-line BCP081
resource route 'gateway.networking.k8s.io/HTTPRoute@v1' = {
  metadata: { name: name }
  spec: {
    rules: map(context.resource.properties.rules, rule => {
      backendRefs: [
        { name: last(split(rule.destinationContainer.resourceId, '/')), port: rule.destinationContainer.containerPort }
      ]
    })
  }
}

output result object = { resources: ['${scope}/gateway.networking.k8s.io/HTTPRoute/${name}'] }
