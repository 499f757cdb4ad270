import { afterAll, expect, test } from '@jest/globals';
import { extender, radiusTemplate } from '../bicep/testing/templates.ts';
import { openWarmCompiler } from '../bicep/testing/test-compiler.ts';
import { failuresOf, propertiesByName, renderFiles } from './testing/render-files.ts';

const bicep = await openWarmCompiler();
afterAll(() => bicep[Symbol.asyncDispose]());

const render = (lines, values = '', request = {}) =>
  renderFiles(
    bicep.compiler,
    {
      'a.bicep': radiusTemplate("param n string = 'x'", ...lines),
      'a.bicepparam': `using 'a.bicep'\n${values}`,
      'm.bicep': 'param n string\nvar unread = int(n)',
    },
    request,
  );

test.each([
  ['a loop in a variable', 'var unread = [for i in range(0, 2): int(n)]', 'a.bicep:3:5'],
  ['a loop in an output', 'output unread array = [for i in range(0, 2): int(n)]', 'a.bicep:3:8'],
  [
    'one module of a loop',
    "module m 'm.bicep' = [for v in ['1', n]: { name: v, params: { n: v } }]",
    'm.bicep:2:5',
  ],
])('an error in %s stops the file, although nothing reads it', async (_name, line, at) => {
  expect(failuresOf(await render([line]))).toEqual([
    expect.stringMatching(`^BuildFailed: ${at}: "unread" cannot be evaluated`),
  ]);
});

test.each([
  ['a module that is left out', "module m 'm.bicep' = if (n == '') { name: 'm', params: { n: n } }"],
  ['a value that only Radius knows', 'output port int = int(r.properties.port)'],
  ['an Azure ID that no resource needs', "output id string = resourceId('Microsoft.Network/dnsZones', n)"],
])('%s neither stops the file nor hands it off', async (_name, line) => {
  const { files } = await render([line, extender('r')]);
  expect([files[0].failure, files[0].delegationReason]).toEqual([undefined, undefined]);
});

const environment = (scope) =>
  `resource e 'Applications.Core/environments@2023-10-01-preview' = { name: 'e', properties: { compute: { kind: 'kubernetes', namespace: 'e' }, providers: { azure: { scope: ${scope} } } } }`;

test.each([
  ['through a parameter', 'id'],
  ['by its name', "'/subscriptions/1/resourceGroups/${resourceGroup().name}'"],
])("Radius's group is no Azure scope, also %s", async (_name, scope) => {
  expect(failuresOf(await render(['param id string = resourceGroup().id', environment(scope)]))).toEqual([
    expect.stringMatching(
      /^BuildFailed: a.bicep:4:10: .* pass Azure's subscription and group as parameters$/,
    ),
  ]);
});

test("an Azure scope may have the name of Radius's group", async () => {
  const { e } = propertiesByName(await render([environment("'/subscriptions/1/resourceGroups/g'")]));
  expect(e.providers.azure.scope).toBe('/subscriptions/1/resourceGroups/g');
});

test.each(['environment', 'application'])("an empty %s does not hide the release's", async (name) => {
  const lines = [`param ${name} string`, extender('r', `given: ${name}`)];
  expect(failuresOf(await render(lines, `param ${name} = ''`, { named: { [name]: 'prod' } }))).toEqual([
    expect.stringMatching(`^InvalidParameters: a.bicepparam:2:21: "${name}" is empty`),
  ]);
  expect(propertiesByName(await render(lines, `param ${name} = ''`)).r.given).toBe('');
});
