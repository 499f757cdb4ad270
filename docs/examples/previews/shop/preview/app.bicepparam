using '../bicep/app.bicep'

param catalog = '/planes/radius/local/resourceGroups/shop-shared/providers/Applications.Core/extenders/catalog'
