using './env.bicep'
