// The Bicep of the starter repository. Every parameter has a value or a default, so plain Bicep compiles it.
import { RADIUS_TYPES } from '../../pkg/bicep/registry/address.ts';
import { stringLiteral } from '../../pkg/bicep/text.ts';
import { CORE_NAMESPACES } from '../../pkg/radius/ids.ts';
import { environmentParameters, ENVIRONMENTS, type Model } from './environment.ts';

/** Flux's own demo. Radius publishes its demo only as `latest`, which would change without a commit. */
const IMAGE = { name: 'ghcr.io/stefanprodan/podinfo:6.9.2', port: 9898 };

/** The replicas of each stage. */
export const STAGES = { dev: 1, prod: 2 };

const CONFIG = {
  // Bicep before 0.36 needs these, and later versions ignore them.
  experimentalFeaturesEnabled: { extensibility: true, extensionRegistry: true },
  extensions: { radius: RADIUS_TYPES },
};

const CONTAINERS: Record<Model, string> = {
  applications: `resource web 'Applications.Core/containers@2023-10-01-preview' = {
  name: 'web'
  properties: {
    application: app.id
    container: {
      image: image
      ports: {
        http: {
          containerPort: ${IMAGE.port}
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
`,
  radius: `resource web 'Radius.Compute/containers@2025-08-01-preview' = {
  name: 'web'
  properties: {
    environment: env.id
    application: app.id
    containers: {
      web: {
        image: image
        ports: {
          http: {
            containerPort: ${IMAGE.port}
          }
        }
      }
    }
    replicas: replicas
  }
}
`,
};

function application(name: string, model: Model): string {
  const namespace = model === 'radius' ? 'Radius.Core' : 'Applications.Core';
  const version = CORE_NAMESPACES[namespace];
  return `extension radius

@description('An environment in the same Radius resource group.')
param environmentName string

param image string

@minValue(0)
param replicas int = 1

resource env '${namespace}/environments@${version}' existing = {
  name: environmentName
}

resource app '${namespace}/applications@${version}' = {
  name: ${stringLiteral(name)}
  properties: {
    environment: env.id
  }
}

${CONTAINERS[model]}`;
}

export function bicepFiles(name: string, model: Model): Record<string, string> {
  const files: Record<string, string> = {
    'bicepconfig.json': `${JSON.stringify(CONFIG, null, 2)}\n`,
    'bicep/environment.bicep': ENVIRONMENTS[model],
    'bicep/app.bicep': application(name, model),
  };
  for (const [stage, replicas] of Object.entries(STAGES)) {
    files[`${stage}/environment.bicepparam`] = environmentParameters(
      '../bicep/environment.bicep',
      stage,
      `${name}-${stage}`,
    );
    files[`${stage}/app.bicepparam`] = `using '../bicep/app.bicep'

param environmentName = '${stage}'
param image = '${IMAGE.name}'
param replicas = ${replicas}
`;
  }
  return files;
}
