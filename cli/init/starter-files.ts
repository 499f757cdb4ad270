// The Bicep of the starter repository. Every parameter has a value or a default, so plain Bicep compiles it.
import { stringLiteral } from '../../pkg/bicep/text.ts';

/** The replicas of each stage. */
export const STAGES = { dev: 1, prod: 2 };

const CONFIG = {
  // Bicep before 0.36 needs these, and later versions ignore them.
  experimentalFeaturesEnabled: { extensibility: true, extensionRegistry: true },
  extensions: { radius: 'br:biceptypes.azurecr.io/radius:0.60' },
};

const ENVIRONMENT = `extension radius

param name string

@description('An application runs in the Kubernetes namespace <namespace>-<application>.')
param namespace string

resource env 'Applications.Core/environments@2023-10-01-preview' = {
  name: name
  properties: {
    compute: {
      kind: 'kubernetes'
      namespace: namespace
    }
  }
}
`;

function application(name: string): string {
  return `extension radius

@description('An environment in the same Radius resource group.')
param environmentName string

param image string

@minValue(0)
param replicas int = 1

resource env 'Applications.Core/environments@2023-10-01-preview' existing = {
  name: environmentName
}

resource app 'Applications.Core/applications@2023-10-01-preview' = {
  name: ${stringLiteral(name)}
  properties: {
    environment: env.id
  }
}

resource web 'Applications.Core/containers@2023-10-01-preview' = {
  name: 'web'
  properties: {
    application: app.id
    container: {
      image: image
      ports: {
        http: {
          containerPort: 3000
        }
      }
    }
    extensions: [
      {
        kind: 'manualScaling'
        replicas: replicas
      }
    ]
  }
}
`;
}

export function bicepFiles(name: string): Record<string, string> {
  const files: Record<string, string> = {
    'bicepconfig.json': `${JSON.stringify(CONFIG, null, 2)}\n`,
    'bicep/environment.bicep': ENVIRONMENT,
    'bicep/app.bicep': application(name),
  };
  for (const [stage, replicas] of Object.entries(STAGES)) {
    files[`${stage}/environment.bicepparam`] = `using '../bicep/environment.bicep'

param name = '${stage}'
param namespace = ${stringLiteral(`${name}-${stage}`)}
`;
    files[`${stage}/app.bicepparam`] = `using '../bicep/app.bicep'

param environmentName = '${stage}'
param image = 'ghcr.io/radius-project/samples/demo:latest'
param replicas = ${replicas}
`;
  }
  return files;
}
