extension radius

param environment string
param image string
param hostname string

@minValue(1)
param replicaCount int

@secure()
param apiKey string

resource shop 'Applications.Core/applications@2023-10-01-preview' = {
  name: 'shop'
  properties: { environment: environment }
}

resource payments 'Applications.Core/extenders@2023-10-01-preview' = {
  name: 'payments'
  properties: {
    application: shop.id
    environment: environment
    resourceProvisioning: 'manual'
    secrets: { apiKey: apiKey }
  }
}

resource web 'Applications.Core/containers@2023-10-01-preview' = {
  name: 'web'
  properties: {
    application: shop.id
    container: {
      image: image
      ports: { http: { containerPort: 3000 } }
    }
    connections: { payments: { source: payments.id } }
    extensions: [{ kind: 'manualScaling', replicas: replicaCount }]
  }
}

resource gateway 'Applications.Core/gateways@2023-10-01-preview' = {
  name: 'public'
  properties: {
    application: shop.id
    hostname: { fullyQualifiedHostname: hostname }
    routes: [{ path: '/', destination: 'http://${web.name}:3000' }]
  }
}
