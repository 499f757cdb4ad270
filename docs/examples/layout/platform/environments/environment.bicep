extension radius

@allowed(['dev', 'staging', 'prod'])
param stage string

resource env 'Applications.Core/environments@2023-10-01-preview' = {
  name: stage
  properties: {
    compute: { kind: 'kubernetes', namespace: stage }
  }
}
