using './environment.bicep'

param stage = 'dev'
