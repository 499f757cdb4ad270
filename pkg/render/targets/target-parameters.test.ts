import { afterAll, expect, test } from '@jest/globals';
import { radiusTemplate } from '../../bicep/testing/templates.ts';
import { openWarmCompiler } from '../../bicep/testing/test-compiler.ts';
import { resourceId } from '../../radius/ids.ts';
import { failuresOf, propertiesByName, renderFiles } from '../testing/render-files.ts';

const bicep = await openWarmCompiler();
afterAll(() => bicep[Symbol.asyncDispose]());

const id = (plural, name) => resourceId({ group: 'g', type: `Applications.Core/${plural}`, name });
const [ENVIRONMENT, APPLICATION] = [id('environments', 'prod'), id('applications', 'shop')];
const resource = (symbol, properties, name = `'${symbol}'`) =>
  `resource ${symbol} 'Applications.Core/extenders@2023-10-01-preview' = { name: ${name}, properties: { ${properties} } }`;
const BOTH = resource('db', 'environment: environment, application: application');

/** `live` has the properties of the resources that Radius has, beside one environment. */
function render(lines, { live = {}, values = '', ...request } = {}) {
  const records = { [ENVIRONMENT]: {}, ...live };
  const observer = {
    read: async (each) => records[each] && { record: { properties: records[each] } },
    environments: async () => [ENVIRONMENT],
  };
  const files = { 'app.bicep': radiusTemplate(...lines), 'app.bicepparam': `using 'app.bicep'\n${values}` };
  return renderFiles(bicep.compiler, files, { observer, ...request });
}

test.each(["string = ''", 'string?'])('a parameter of the type %s is filled in', async (type) => {
  const lines = [
    `param environment ${type}`,
    `param application ${type}`,
    BOTH.replace('environment,', 'environment!,'),
  ];
  const rendering = await render(lines);
  expect(propertiesByName(rendering)).toEqual({
    shop: { environment: ENVIRONMENT },
    db: { environment: ENVIRONMENT, application: APPLICATION },
  });
  expect(rendering.chosen).toEqual({ environment: ENVIRONMENT, application: APPLICATION });
});

test('so is one with whose default the template cannot be evaluated, and not the other with it', async () => {
  const named = resource('db', 'environment: environment, note: application', "split(environment, '/')[9]");
  const rendering = await render(["param environment string = ''", "param application string = ''", named]);
  expect(propertiesByName(rendering)).toEqual({ prod: { environment: ENVIRONMENT, note: '' } });
});

test.each([
  ['runs without one keeps the default', { environment: ENVIRONMENT }, ''],
  ['has one gets it again', { environment: ENVIRONMENT, application: APPLICATION }, APPLICATION],
  ['has never run gets one', {}, APPLICATION],
])('of an application, a resource that %s', async (_case, properties, application) => {
  const name = "'db-${last(split(environment, '/'))}'";
  const lines = ['param environment string', "param application string = ''", BOTH.replace("'db'", name)];
  const rendering = await render(lines, { live: { [id('extenders', 'db-prod')]: properties } });
  expect(propertiesByName(rendering)['db-prod'].application).toBe(application);
});

test('a resource that is declared without an application does not keep it from the others', async () => {
  const shared = resource('shared', 'environment: environment, application: null');
  const rendering = await render(
    ['param environment string', "param application string = ''", shared, BOTH],
    {
      live: { [id('extenders', 'shared')]: { environment: ENVIRONMENT } },
    },
  );
  expect(propertiesByName(rendering).db.application).toBe(APPLICATION);
});

test('a template with a fallback of its own keeps what it declares for that', async () => {
  const rendering = await render([
    'param environment string',
    "param application string = ''",
    "resource own 'Applications.Core/applications@2023-10-01-preview' = if (empty(application)) { name: 'own', properties: { environment: environment } }",
    resource('db', 'environment: environment, application: empty(application) ? own.id : application'),
  ]);
  expect(propertiesByName(rendering)).toEqual({
    own: { environment: ENVIRONMENT },
    db: { environment: ENVIRONMENT, application: id('applications', 'own') },
  });
});

test('an empty value in the parameter file is meant', async () => {
  const lines = ['param environment string', "param application string = ''", BOTH];
  expect(propertiesByName(await render(lines, { values: "param application = ''" })).db.application).toBe('');
});

const NAMED = ["param environment string = 'env'", resource('db', 'environment: environment')];

test('a default that is a name, where Radius needs an ID, stalls', async () => {
  expect(failuresOf(await render(NAMED))).toEqual([
    `InvalidParameters: app.bicep:2:7: Applications.Core/extenders/db would get "env" as its environment, where Radius needs an ID: set the release's environment, or remove the default so that one is chosen`,
  ]);
});

test("the release's environment replaces such a default", async () => {
  expect(propertiesByName(await render(NAMED, { named: { environment: 'prod' } })).db.environment).toBe(
    ENVIRONMENT,
  );
});

test('a default that is a mere label, or an ID, stays', async () => {
  const rendering = await render([
    "param environment string = 'dev'",
    `param application string = '${id('applications', 'other')}'`,
    resource('db', `environment: '${ENVIRONMENT}', application: application, label: environment`),
  ]);
  expect(propertiesByName(rendering).db).toMatchObject({
    label: 'dev',
    application: id('applications', 'other'),
  });
});
