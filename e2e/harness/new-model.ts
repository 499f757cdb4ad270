// Small Bicep files in Radius's new model, whose recipes are those of `publishBicepRecipes`.
import type { JsonObject } from '../../pkg/base/json/json.ts';
import { CORE_NAMESPACES } from '../../pkg/radius/ids.ts';
import type { Cluster } from './cluster.ts';
import { outputOf } from './program.ts';
import type { Scenario } from './scenario.ts';

const VERSION = CORE_NAMESPACES['Radius.Core'];

export const CONTAINERS = 'Radius.Compute/containers';
export const ROUTES = 'Radius.Compute/routes';
export const SECRETS = 'Radius.Security/secrets';
export const CACHES = 'Radius.Data/redisCaches';
export const MONGO = 'Radius.Data/mongoDatabases';
export const MYSQL = 'Radius.Data/mySqlDatabases';

export const RECIPES = {
  [CONTAINERS]: 'container:v1',
  [ROUTES]: 'route:v1',
  [SECRETS]: 'secret:v1',
  [CACHES]: 'server:v1',
  [MONGO]: 'server:v1',
  [MYSQL]: 'server:v1',
};

/** The environment `prod` in the scenario's namespace, with these packs, which it names by their bare names. */
export function platformFiles(
  s: Scenario,
  packs: Record<string, Record<string, string>> = { pack: RECIPES },
  namespace = s.name,
): Record<string, string> {
  const recipe = ([type, image]: [string, string]): string =>
    `'${type}': { kind: 'bicep', source: '${s.cluster.stack.env.REGISTRY}/recipes/${image}', plainHttp: true }`;
  const declarations = Object.entries(packs).map(
    ([name, recipes]) => `resource ${name} 'Radius.Core/recipePacks@${VERSION}' = {
  name: '${name}'
  properties: { recipes: { ${Object.entries(recipes).map(recipe).join(', ')} } }
}`,
  );
  const names = Object.keys(packs).map((name) => `'${name}'`);
  return {
    'env.bicep': `extension radius
resource env 'Radius.Core/environments@${VERSION}' = {
  name: 'prod'
  properties: { recipePacks: [${names.join(', ')}], providers: { kubernetes: { namespace: '${namespace}' } } }
}
${declarations.join('\n')}
`,
    'env.bicepparam': "using './env.bicep'\n",
  };
}

/** The application of that name with these resources, as `<name>.bicep`, and its parameter file. */
export function applicationFiles(name: string, ...resources: string[]): Record<string, string> {
  return {
    [`${name}.bicep`]: `extension radius
param environment string
resource app 'Radius.Core/applications@${VERSION}' = {
  name: '${name}'
  properties: { environment: environment }
}
${resources.join('\n')}
`,
    [`${name}.bicepparam`]: `using './${name}.bicep'\n`,
  };
}

export function resource(type: string, name: string, ...properties: string[]): string {
  return `resource ${name} '${type}@${VERSION}' = {
  name: '${name}'
  properties: { ${['environment: environment', 'application: app.id', ...properties].join(', ')} }
}`;
}

export function container(name: string, tag = '1', ...properties: string[]): string {
  const main = `{ image: 'example.test/${name}:${tag}', ports: { http: { containerPort: 80 } } }`;
  return resource(CONTAINERS, name, `containers: { main: ${main} }`, ...properties);
}

export function connections(...sources: string[]): string {
  return `connections: { ${sources.map((source) => `${source}: { source: ${source}.id }`).join(', ')} }`;
}

/** Runs kubectl in the scenario's namespace, which is its environment's. */
export function kubectl(s: Scenario, ...args: string[]): Promise<string> {
  return outputOf('kubectl', ['--namespace', s.name, ...args], { env: s.cluster.stack.env });
}

/** A stand-in for the Gateway API's CRD, which takes any HTTPRoute. No gateway looks at them. */
export async function addRouteKind({ kube, signal }: Cluster): Promise<void> {
  const group = 'gateway.networking.k8s.io';
  const schema: JsonObject = {
    openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
  };
  const definition = {
    metadata: {
      name: `httproutes.${group}`,
      annotations: { 'api-approved.kubernetes.io': 'unapproved, for tests' },
    },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind: 'HTTPRoute', plural: 'httproutes' },
      versions: [{ name: 'v1', served: true, storage: true, schema, subresources: { status: {} } }],
    },
  };
  const kind = {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    plural: 'customresourcedefinitions',
  };
  await kube.apply(kind, definition, signal);
}
