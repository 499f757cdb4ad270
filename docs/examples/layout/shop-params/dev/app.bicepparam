using '../../shop-app/app.bicep'

param hostname = 'shop.dev.example.com'
param replicaCount = 1
