import { afterAll, describe, expect, test } from '@jest/globals';
import { extender, radiusTemplate } from '../bicep/testing/templates.ts';
import { memorySource, openWarmCompiler } from '../bicep/testing/test-compiler.ts';
import { LIMITS } from '../base/limits.ts';
import { failureOf } from '../base/testing/failure-of.ts';
import { failuresOf, propertiesByName, renderFiles } from './testing/render-files.ts';

const bicep = await openWarmCompiler();
afterAll(() => bicep[Symbol.asyncDispose]());
const render = (files, request) => renderFiles(bicep.compiler, files, request);

const using = (...assignments) =>
  ["using './app.bicep'", ...assignments.map((each) => `param ${each}`)].join('\n');
const APP = {
  'app.bicep': radiusTemplate(
    "param name string = 'web'",
    'param replicas int',
    extender('web', 'replicas: replicas', 'name'),
  ),
};
const given = (name, text, more) => ({ name, text, origin: `the source of ${name}`, ...more });

describe('files', () => {
  test('a base is extended, not deployed, and either spelling counts', async () => {
    const rendering = await render({
      ...APP,
      'base.bicepparam': "using none\nparam replicas = 1\nparam name = 'base'",
      'a.BICEPPARAMS': "using './app.bicep'\nextends './base.bicepparam'\nparam name = 'a'",
    });
    expect(rendering.files.map(({ path, template }) => [path, template.path])).toEqual([
      ['a.BICEPPARAMS', 'app.bicep'],
    ]);
    expect(propertiesByName(rendering)).toMatchObject({ a: { replicas: 1 } });
  });

  test('a folder of bases alone deploys nothing, with a warning', async () => {
    expect(await render({ 'base.bicepparam': 'using none' })).toMatchObject({
      files: [],
      warnings: ['./ holds no parameter file'],
    });
  });

  test.each([
    ['', /^BuildFailed: bad.bicepparam:1:1: the file is empty/],
    ['using "./app.bicep"', /^BuildFailed: bad.bicepparam:1:7: .* single quotes/],
    ["using './good.bicepparam'", /^BuildFailed: bad.bicepparam:1:7: using must name a template/],
    ["using './gone.bicep'", /^TemplateNotFound: bad.bicepparam:1:7: /],
    [using('replicas = '), /^BuildFailed: bad.bicepparam:2:18: BCP009/],
    [using(), /^InvalidParameters: bad.bicepparam:1:7: the parameter "replicas" has no value.*app.bicep:3:7/],
    [using("replicas = '1'"), /^InvalidParameters: bad.bicepparam:2:18: .* must be an int, not a string/],
    [using('replica = 1'), /^InvalidParameters: bad.bicepparam:2:17: .* did you mean "replicas"\?/],
    [
      using('name = 1', 'replicas = null'),
      /"name" must be a string.*\n.*"replicas" must be an int, not null/,
    ],
    [using("name = 'a/b'", 'replicas = 1'), /^BuildFailed: app.bicep:4:10: .*"a\/b" cannot be a name/],
  ])('%j fails alone', async (bad, expected) => {
    const rendering = await render({
      ...APP,
      'bad.bicepparam': bad,
      'good.bicepparam': using('replicas = 1'),
    });
    expect(failuresOf(rendering)).toEqual([expect.stringMatching(expected)]);
    expect(rendering.deployments.map(({ path }) => path)).toEqual(['good.bicepparam']);
  });

  test('a changed parameter does not compile the template again', async () => {
    await render({ ...APP, 'a.bicepparam': using('replicas = 41') });
    bicep.lookups.length = 0;
    const rendering = await render({ ...APP, 'a.bicepparam': using('replicas = 42') });
    expect(propertiesByName(rendering).web.replicas).toBe(42);
    expect(bicep.lookups.toSorted()).toEqual([false, true]);
  });

  test('using may name ARM JSON', async () => {
    const template = APP['app.bicep'].replace(" = 'web'", '');
    const files = { 'app.json': JSON.stringify((await bicep.compile({ 'app.bicep': template })).output) };
    const withValue = (value) =>
      render({ ...files, 'a.bicepparam': `using 'app.json'\nparam replicas = ${value}\nparam name = 'web'` });
    expect(propertiesByName(await withValue(2)).web.replicas).toBe(2);
    expect(failuresOf(await withValue(true))).toEqual([
      expect.stringMatching(/^InvalidParameters: a.bicepparam:2:18: /),
    ]);
  });

  const schema =
    '"$schema": "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#", "contentVersion": "1.0.0.0"';
  test.each([
    '{',
    '{"name": "a package"}',
    `{${schema}, "resources": [{"name": "no type"}]}`,
    `{${schema}, "resources": [null]}`,
    `{${schema}, "resources": [], "functions": [{"namespace": "a"}]}`,
    `{${schema}, "resources": [{"type": "Microsoft.Resources/deployments", "apiVersion": "1", "name": "m", "properties": {"expressionEvaluationOptions": {"scope": "inner"}, "template": {"resources": [{}]}}}]}`,
  ])('ARM JSON that is no template stalls, case %#', async (json) => {
    const rendering = await render({ 'app.json': json, 'a.bicepparam': "using 'app.json'" });
    expect(failuresOf(rendering)).toEqual([expect.stringMatching(/^BuildFailed: (app.json|a.bicepparam):/)]);
  });
});

describe('with template sources', () => {
  const templateSources = [{ source: memorySource(APP, 'shop:'), alias: 'shop', path: '' }];
  const own = { 'app.bicep': 'not used', 'bicepconfig.json': '{"extensions": {"radius": "gone.tgz"}}' };

  test('the template and its config come only from them', async () => {
    const rendering = await render({ ...own, 'a.bicepparam': using('replicas = 3') }, { templateSources });
    expect(propertiesByName(rendering).web.replicas).toBe(3);
  });

  test.each([
    ['a.bicepparam', /^BuildFailed: a.bicepparam:1:7: with templateSources/],
    ['app.bicep', /^TemplateNotFound: app.bicep is a template outside templateSources/],
  ])('%s cannot bring its own', async (path, expected) => {
    const files = { ...own, 'a.bicepparam': "using 'br:registry.invalid/app:1'" };
    expect(failuresOf(await render(files, { templateSources, path }))).toEqual([
      expect.stringMatching(expected),
    ]);
  });
});

describe('values', () => {
  test('the release overrides the file, which overrides the default', async () => {
    const files = {
      'app.bicep': radiusTemplate(
        ...['a', 'b', 'c', 'd'].map((name) => `param ${name} int = 0`),
        extender('web', 'all: [a, b, c, d]'),
      ),
      'a.bicepparam': using('b = 1', 'c = 1', 'd = 1'),
    };
    const values = [
      given('c', '2\n'),
      given('d', '2'),
      given('undeclared', ''),
      { name: 'd', json: 3, origin: '' },
    ];
    expect(propertiesByName(await render(files, { values })).web.all).toEqual([0, 1, 2, 3]);
  });

  test('a value that must be declared, and is not, fails the release', async () => {
    const values = [given('Replicas', '1', { mustBeDeclared: true })];
    expect((await failureOf(render(APP, { path: 'app.bicep', values }))).message).toBe(
      'the source of Replicas: no template declares a parameter "Replicas": did you mean "replicas"?',
    );
  });

  test("a Secret's value is masked, though the parameter is not secure", async () => {
    const values = [given('replicas', '7', { isSecret: true })];
    expect(propertiesByName(await render(APP, { path: 'app.bicep', values })).web.replicas).toBe('(secure)');
  });

  test.each([
    ['int', 'p'],
    ["'a' | 'b'", 'p'],
    ['string', 'int(p)'],
    ['string', '{ a: 1 }[p]'],
    ['string', "json('!${p}')"],
    ['{ *: string }', 'p'],
  ])('no message quotes a secret given for %s and used as %s', async (type, use) => {
    const files = { 'app.bicep': radiusTemplate(`param p ${type}`, extender('web', `v: ${use}`)) };
    const values = [given('p', '{"hunter2": 1}', { isSecret: true })];
    const [failure] = failuresOf(await render(files, { path: 'app.bicep', values }));
    expect(failure).toMatch(/^(InvalidParameters|BuildFailed): .*app.bicep:/);
    expect(failure).not.toContain('hunter2');
  });
});

describe('environment and application', () => {
  const id = (plural, name) =>
    `/planes/radius/local/resourceGroups/g/providers/Applications.Core/${plural}/${name}`;
  const files = {
    'app.bicep': radiusTemplate(
      'param environment string',
      'param application string',
      extender('web', 'ids: [environment, application]'),
    ),
    'app.bicepparam': using(),
    'env.bicep': radiusTemplate(
      "resource env 'Applications.Core/environments@2023-10-01-preview' = { name: 'prod', properties: { compute: { kind: 'kubernetes', namespace: 'n' } } }",
    ),
    'env.bicepparam': "using 'env.bicep'",
  };

  test('come from another file and from the name of the release', async () => {
    const rendering = await render(files);
    const chosen = { environment: id('environments', 'prod'), application: id('applications', 'shop') };
    expect(rendering.chosen).toEqual(chosen);
    expect(propertiesByName(rendering)).toMatchObject({
      shop: { environment: chosen.environment },
      web: { ids: Object.values(chosen) },
    });
  });

  test("the release's names give way to a parameter file", async () => {
    const named = { environment: 'dev', application: 'store' };
    const rendering = await render({ ...files, 'app.bicepparam': using("application = 'own'") }, { named });
    expect(propertiesByName(rendering).web.ids).toEqual([id('environments', 'dev'), 'own']);
    expect(rendering.deployments).toHaveLength(2);
  });

  test('are kept for a file that fails', async () => {
    const chosen = { application: id('applications', 'earlier') };
    expect((await render({ ...files, 'app.bicep': 'broken' }, { chosen })).chosen).toEqual(chosen);
  });
});

describe('one resource declared twice', () => {
  const pair = (replicas) => ({
    ...APP,
    'dev.bicepparam': using('replicas = 1'),
    'prod.bicepparam': using(`replicas = ${replicas}`),
  });

  test('alike is one resource', async () => {
    expect(Object.keys(propertiesByName(await render(pair(1))))).toEqual(['web']);
  });

  test('differently stalls both files, and no other', async () => {
    const rendering = await render({
      ...pair(2),
      'other.bicepparam': using('replicas = 1', "name = 'other'"),
    });
    const expected = expect.stringMatching(
      /^DuplicateResource: dev.bicepparam \(app.bicep:4:10\) and prod.bicepparam .* include/,
    );
    expect(failuresOf(rendering)).toEqual([expected, expected]);
    expect(rendering.deployments.map(({ path }) => path)).toEqual(['other.bicepparam']);
  });

  test('in one template, in another letter case, names both lines', async () => {
    const files = {
      'app.bicep': radiusTemplate(extender('a', 'v: 1'), extender('b', 'v: 2', "toUpper('a')")),
    };
    expect(failuresOf(await render(files, { path: 'app.bicep' }))).toEqual([
      expect.stringMatching(/^DuplicateResource: app.bicep:3:10: .* at app.bicep:2:10/),
    ]);
  });
});

test('whatever a parameter file computes from a secret variable is secret', async () => {
  const template = radiusTemplate(
    'param url string',
    'param stage string',
    extender('web', 'url: url, stage: stage'),
  );
  const parameters = `using './app.bicep'
var encoded = base64(readEnvironmentVariable('TOKEN'))
param stage = readEnvironmentVariable('STAGE')
param url = 'https://\${encoded}@example.test'`;
  const variables = new Map(Object.entries({ TOKEN: 'hunter2', STAGE: 'prod' }));
  const rendering = await render(
    { 'app.bicep': template, 'app.bicepparam': parameters },
    { variables, secretVariables: new Set(['TOKEN']) },
  );
  expect(propertiesByName(rendering).web).toMatchObject({ url: '(secure)', stage: 'prod' });
});
test.each([
  ['resources', 3, /^c.bicepparam: with this file, the release exceeds the limit of 3 resources/],
  ['compileBytes', 100, /^0.bicepparam: with this file, the memory to compile the release exceeds/],
])('the limit on %s holds for a whole release', async (name, value, expected) => {
  const files = {
    't.bicep': radiusTemplate('param n string', extender('a', '', 'n')),
    ...Object.fromEntries([...'0abc'].map((n) => [`${n}.bicepparam`, `using 't.bicep'\nparam n = 'n${n}'`])),
  };
  const limits = { ...LIMITS, [name]: value };
  expect((await failureOf(renderFiles(bicep.compiler, files, { limits }))).message).toMatch(expected);
  expect(
    failuresOf(await renderFiles(bicep.compiler, files, { limits: { ...LIMITS, resources: 4 } })),
  ).toEqual([]);
});
