extension radius

param environment string
param image string = 'ghcr.io/radius-project/samples/demo:latest'

@minValue(1)
param replicaCount int

resource shop 'Applications.Core/applications@2023-10-01-preview' = {
  name: 'shop'
  properties: { environment: environment }
}

resource web 'Applications.Core/containers@2023-10-01-preview' = {
  name: 'web'
  properties: {
    application: shop.id
    container: {
      image: image
      ports: { http: { containerPort: 3000 } }
    }
    extensions: [{ kind: 'manualScaling', replicas: replicaCount }]
  }
}
