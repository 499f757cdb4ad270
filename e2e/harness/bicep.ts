// Small Bicep files that many tests need.

export const CORE = '2023-10-01-preview';

/** The environment `prod`, whose workloads run in `<namespace>-<application>`. */
export function environmentFiles(namespace: string, moreProperties = ''): Record<string, string> {
  return {
    'env.bicep': `extension radius
param namespace string
resource env 'Applications.Core/environments@${CORE}' = {
  name: 'prod'
  properties: {
    compute: { kind: 'kubernetes', namespace: namespace }
    ${moreProperties}
  }
}
`,
    'env.bicepparam': `using './env.bicep'\nparam namespace = '${namespace}'\n`,
  };
}

/** A template that declares an application, as `app`, and then the given resources. */
export function application(name: string, ...resources: string[]): string {
  return `extension radius
param environment string
resource app 'Applications.Core/applications@${CORE}' = {
  name: '${name}'
  properties: { environment: environment }
}
${resources.join('\n')}
`;
}

/** `image` is a Bicep expression. */
export function container(name: string, image = "'example.test/web:1'", moreProperties = ''): string {
  return `resource ${name} 'Applications.Core/containers@${CORE}' = {
  name: '${name}'
  properties: {
    application: app.id
    container: { image: ${image} }
    ${moreProperties}
  }
}`;
}

/** A resource that stores what it is given and runs nothing, so it deploys quickly. */
export function extender(name: string, moreProperties = ''): string {
  return `resource ${name} 'Applications.Core/extenders@${CORE}' = {
  name: '${name}'
  properties: {
    environment: environment
    resourceProvisioning: 'manual'
    ${moreProperties}
  }
}`;
}

/** A template with these resources and no application, and its parameter file. */
export function deployment(path: string, ...resources: string[]): Record<string, string> {
  return {
    [`${path}.bicep`]: `extension radius\nparam environment string\n${resources.join('\n')}\n`,
    [`${path}.bicepparam`]: `using './${path.replace(/.*\//, '')}.bicep'\n`,
  };
}

/** The application `shop` with the container `web`, and its parameter file. */
export function shopFiles(tag: string, replicas = 1, ...resources: string[]): Record<string, string> {
  const scaling = `extensions: [{ kind: 'manualScaling', replicas: ${replicas} }]`;
  return {
    'app.bicep': application('shop', container('web', `'example.test/${tag}'`, scaling), ...resources),
    'app.bicepparam': "using './app.bicep'\n",
  };
}

/** The extenders `item0`, `item1` and so on. `value` is a Bicep expression of their index `i`. */
export function manyExtenders(count: number, value = "'first'"): string {
  return `resource items 'Applications.Core/extenders@${CORE}' = [for i in range(0, ${count}): {
  name: 'item\${i}'
  properties: { environment: environment, resourceProvisioning: 'manual', value: ${value} }
}]`;
}
