// For a database or a cache. Its host shows which tag of the recipe has run.
param tag string = 'v1'
param context object

extension kubernetes with {
  kubeConfig: ''
  namespace: context.runtime.kubernetes.namespace
} as kubernetes

var name = context.resource.name
var scope = '/planes/kubernetes/local/namespaces/${context.runtime.kubernetes.namespace}/providers'
var host = '${name}.${tag}.test'

resource deployment 'apps/Deployment@v1' = {
  metadata: { name: name }
  spec: {
    selector: { matchLabels: { server: name } }
    template: {
      metadata: { labels: { server: name } }
      spec: { containers: [{ name: 'server', image: 'example.test/server:${tag}' }] }
    }
  }
}

output result object = {
  resources: ['${scope}/apps/Deployment/${name}']
  values: { host: host, port: 1234 }
  secrets: { connectionString: 'server://admin:made-by-the-recipe@${host}' }
}
