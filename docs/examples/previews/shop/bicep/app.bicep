extension radius

param environment string
param image string

@description('The ID of the product catalog, which another release owns.')
param catalog string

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
    connections: { catalog: { source: catalog } }
  }
}
