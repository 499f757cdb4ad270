using '../../shop-app/app.bicep'

param hostname = 'shop.example.com'
param replicaCount = 3
