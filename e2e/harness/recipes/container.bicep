// For Radius.Compute/containers. It runs the container `main`, with the host of each connection in its environment.
param context object

extension kubernetes with {
  kubeConfig: ''
  namespace: context.runtime.kubernetes.namespace
} as kubernetes

var name = context.resource.name
var scope = '/planes/kubernetes/local/namespaces/${context.runtime.kubernetes.namespace}/providers'
var properties = context.resource.properties
var main = properties.containers.main
var ports = map(items(main.?ports ?? {}), port => { name: port.key, port: port.value.containerPort })
var labels = { 'radapp.io/resource': name, 'radapp.io/application': context.application.name }
var hosts = map(items(context.resource.?connections ?? {}), connection => {
  name: toUpper('${connection.key}_HOST')
  value: connection.value.properties.?host ?? connection.value.properties.?hosts.?main ?? 'none'
})
var variables = map(items(main.?env ?? {}), variable => contains(variable.value, 'valueFrom')
  ? {
      name: variable.key
      valueFrom: {
        secretKeyRef: {
          name: variable.value.valueFrom.secretKeyRef.secretName
          key: variable.value.valueFrom.secretKeyRef.key
        }
      }
    }
  : { name: variable.key, value: variable.value.value })

resource deployment 'apps/Deployment@v1' = {
  metadata: { name: name, labels: labels }
  spec: {
    replicas: properties.?replicas ?? 1
    selector: { matchLabels: { 'radapp.io/resource': name } }
    template: {
      metadata: { labels: labels }
      spec: { containers: [{ name: 'main', image: main.image, env: concat(hosts, variables) }] }
    }
  }
}

resource service 'core/Service@v1' = if (!empty(ports)) {
  metadata: { name: name }
  spec: { selector: labels, ports: ports }
}

resource autoscaler 'autoscaling/HorizontalPodAutoscaler@v2' = if (contains(properties, 'autoScaling')) {
  metadata: { name: name }
  spec: {
    scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: name }
    maxReplicas: properties.autoScaling.maxReplicas
  }
}

output result object = {
  resources: concat(
    ['${scope}/apps/Deployment/${name}'],
    empty(ports) ? [] : ['${scope}/core/Service/${name}'],
    contains(properties, 'autoScaling') ? ['${scope}/autoscaling/HorizontalPodAutoscaler/${name}'] : []
  )
  values: empty(ports) ? {} : { hosts: { main: name } }
}
