using './environment.bicep'

param stage = 'staging'
