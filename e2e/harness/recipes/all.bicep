// Lets one start of Bicep compile every recipe. It is never deployed.
param context object

module container 'container.bicep' = { name: 'container', params: { context: context } }
module route 'route.bicep' = { name: 'route', params: { context: context } }
module secret 'secret.bicep' = { name: 'secret', params: { context: context } }
module server 'server.bicep' = { name: 'server', params: { context: context } }
