// Forms that are valid Bicep and easy to get wrong, compiled by the installed Bicep.
import { afterAll, describe, expect, test } from '@jest/globals';
import { EXTENDER, extender, extenderBody, radiusTemplate } from '../bicep/testing/templates.ts';
import { openWarmCompiler } from '../bicep/testing/test-compiler.ts';
import { SUPPORTED_BICEP } from '../bicep/version.ts';
import { failuresOf, propertiesByName, renderFiles } from './testing/render-files.ts';

const bicep = await openWarmCompiler();
afterAll(() => bicep[Symbol.asyncDispose]());

const ID = '/planes/radius/local/resourceGroups/g/providers/Applications.Core/extenders';

function render(lines, more = {}, request = {}) {
  const files = { 'a.bicep': radiusTemplate(...lines), 'a.bicepparam': "using 'a.bicep'", ...more };
  return renderFiles(bicep.compiler, files, request);
}

test('=~ and !~ compare without letter case, in both kinds of file', async () => {
  const rendering = await render(['param p bool', extender('r', "v: [p, 'Prod' =~ 'prod', 'a' !~ 'A']")], {
    'a.bicepparam': "using 'a.bicep'\nparam p = 'A' =~ 'a'",
  });
  expect(propertiesByName(rendering).r.v).toEqual([true, true, false]);
});

test('a property of a resource can be read without .properties', async () => {
  const rendering = await render([
    "resource cache 'Radius.Data/redisCaches@2025-08-01-preview' existing = { name: 'cache' }",
    extender('r', "v: [cache.host, cache.?host ?? 'localhost']"),
  ]);
  const id = '/planes/radius/local/resourceGroups/g/providers/Radius.Data/redisCaches/cache';
  rendering.facts.tell({ id }, { properties: { host: 'real.test' } });
  expect(propertiesByName(rendering).r.v).toEqual(['real.test', 'real.test']);
});

test.each([
  [false, [null, 'none', null, 'none']],
  [true, [`${ID}/c`, 'c', `${ID}/l1`, 'x']],
])('with the condition %s, .? gives %j', async (isOn, expected) => {
  const lines = [
    `param on bool = ${isOn}`,
    `resource c '${EXTENDER}' = if (on) ${extenderBody("'c'")}`,
    `resource l '${EXTENDER}' = [for i in range(0, 2): if (i == 0 || on) ${extenderBody("'l${i}'")}]`,
    "module m 'm.bicep' = if (on) { name: 'm' }",
    extender('r', "v: [c.?id, c.?name ?? 'none', l[1].?id, m.?outputs.x ?? 'none']"),
  ];
  expect(propertiesByName(await render(lines, { 'm.bicep': "output x string = 'x'" })).r.v).toEqual(expected);
});

test('a key may be called module or test, whatever it holds', async () => {
  const rendering = await render(["var v = {\n  module: '../a'\n  test: '../b'\n}", extender('r', 'v: v')]);
  expect(propertiesByName(rendering).r.v).toEqual({ module: '../a', test: '../b' });
  expect(rendering.files[0].warnings).toEqual([]);
});

describe('moduleAliasesMock', () => {
  const withMock = (mapToFilePath) =>
    render(["module m 'br/team:shop/web:1.0' = { name: 'm' }"], {
      'bicepconfig.json': JSON.stringify({ moduleAliasesMock: { br: { team: { mapToFilePath } } } }),
      'mocks/shop/web.bicep': radiusTemplate(extender('r', 'v: 1')),
    });

  test('puts a file in the place of a module of a registry', async () => {
    expect(propertiesByName(await withMock('./mocks/')).r.v).toBe(1);
  });

  test.each([
    ['../mocks', 'leaves the source'],
    ['/mocks', 'is absolute'],
  ])('cannot name %s', async (folder, problem) => {
    expect(failuresOf(await withMock(folder))).toEqual([
      expect.stringMatching(`bicepconfig.json:1:.* ${problem}`),
    ]);
  });
});

describe('a name from a secure parameter of a module', () => {
  const SECURE = '@secure()\nparam name string';
  const reader = (name = "'${name}-store'") =>
    radiusTemplate(
      SECURE,
      `resource s '${EXTENDER}' existing = { name: ${name} }`,
      extender('r', 'id: s.id, name: name'),
    );
  const calling = (path, name) => `module m '${path}' = { name: 'm', params: { name: ${name} } }`;

  test.each(['reader.bicep', 'between.bicep'])(
    'finds an existing resource, if %s is given it in the open',
    async (path) => {
      const more = {
        'reader.bicep': reader(),
        'between.bicep': `${SECURE}\n${calling('reader.bicep', 'name')}`,
      };
      const rendering = await render([calling(path, "'state'")], more);
      expect(propertiesByName(rendering).r).toMatchObject({ id: `${ID}/state-store`, name: '(secure)' });
    },
  );

  test.each([
    ['is secure in the caller', 'name', reader()],
    ['is part of what the caller passes', "'a-${name}'", reader()],
    ['is joined to a default', "'a'", `${reader("'${name}${own}'")}@secure()\nparam own string = 'hunter2'`],
    [
      'chooses a default',
      "'a'",
      `${reader("name == 'a' ? own : 'b'")}@secure()\nparam own string = 'hunter2'`,
    ],
    ['names a resource that is written', "'a'", radiusTemplate(SECURE, extender('s', '', 'name'))],
  ])('is refused if it %s', async (_name, passed, module) => {
    const more = { 'm.bicep': module, 'a.bicepparam': "using 'a.bicep'\nparam name = 'hunter2'" };
    expect(failuresOf(await render([SECURE, calling('m.bicep', passed)], more))).toEqual([
      expect.stringMatching(/m.bicep:4:10: "s" cannot be evaluated: a name cannot come from a secure value/),
    ]);
  });
});

const deployment = (properties) =>
  `resource d 'Microsoft.Resources/deployments@2022-09-01' = { name: 'd', properties: { mode: 'Incremental', ${properties} } }`;

test.each([
  [[extender('r', 'v: deployment().properties.template')], '2:10 uses deployment().properties'],
  [['var g = resourceGroup()', extender('r', 'v: g.?properties')], '3:10 uses resourceGroup().properties'],
  [
    [deployment('template: {}')],
    "2:10 uses a nested deployment whose scope of evaluation is not written as 'inner'",
  ],
  [[deployment("templateLink: { uri: 'u' }")], '2:10 uses a linked template'],
  [
    [deployment('template: any(union({}, {}))')],
    '2:10 uses a nested deployment whose template is not written out',
  ],
  [
    ["resource t 'Acme.Shop/carts@2025-01-01' = { name: 't' }"],
    "2:10 uses the type Acme.Shop/carts@2025-01-01, which comes from none of the file's extensions",
  ],
  [['assert holds = true'], '2:8 uses an assert statement'],
])("%j is handed to Radius's engine, at its own line and for a true reason", async (lines, reason) => {
  const config = JSON.stringify({ experimentalFeaturesEnabled: { assertions: true } });
  const rendering = await render(lines, { 'bicepconfig.json': config });
  expect([failuresOf(rendering), rendering.files[0].delegationReason]).toEqual([[], `a.bicep:${reason}`]);
});

test('every variable that is not set is named at once, also in a base file', async () => {
  const read = (name) => `param ${name.toLowerCase()} = readEnvironmentVariable('${name}')`;
  const more = {
    'a.bicepparam': ["using 'a.bicep'", "extends 'base.bicepparam'", read('A'), read('SET'), read('B')].join(
      '\n',
    ),
    'base.bicepparam': [
      'using none',
      read('C'),
      read('A'),
      "param d = readEnvironmentVariable('D', '')",
    ].join('\n'),
  };
  expect(failuresOf(await render([], more, { variables: new Map([['SET', '']]) }))).toEqual([
    expect.stringContaining('a.bicepparam:3:11: the variables "A", "B", "C" are not set: add them'),
  ]);
});

test('syntax that is too new for the installed Bicep is reported with its version', async () => {
  const failures = failuresOf(await render(["var a string = $'''${'''b'''}'''", extender('r', 'v: a')]));
  const { bicepVersion } = bicep.compiler;
  const hint = expect.stringContaining(`\nthis is Bicep ${bicepVersion}: if the file uses newer syntax`);
  expect(failures).toEqual(bicepVersion === SUPPORTED_BICEP ? [] : [hint]);
});
