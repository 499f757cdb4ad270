using './environment.bicep'

param stage = 'prod'
