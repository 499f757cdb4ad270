using '../bicep/preview.bicep'

param applications = ['shop']
