using '../../shop-app/app.bicep'

param hostname = 'shop.staging.example.com'
param replicaCount = 1
