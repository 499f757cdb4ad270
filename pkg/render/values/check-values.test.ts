import { afterAll, describe, expect, test } from '@jest/globals';
import { extender, radiusTemplate } from '../../bicep/testing/templates.ts';
import { openWarmCompiler } from '../../bicep/testing/test-compiler.ts';
import { failuresOf, propertiesByName, renderFiles } from '../testing/render-files.ts';

const bicep = await openWarmCompiler();
afterAll(() => bicep[Symbol.asyncDispose]());

const render = (declarations, lines, request, files) =>
  renderFiles(
    bicep.compiler,
    {
      'a.bicep': radiusTemplate(declarations, extender('r', 'p: p')),
      'a.bicepparam': `using 'a.bicep'\n${lines}`,
      ...files,
    },
    request,
  );

describe('a misspelt property', () => {
  const SCALE = 'param p { replicas: int? }';

  test.each([
    ['a parameter file', 'param p = { replcas: 5 }', [], 'a.bicepparam:2:11'],
    [
      'the release',
      '',
      [{ name: 'p', json: { replcas: 5, ratio: 0.5 }, origin: 'spec.parameters' }],
      'spec.parameters',
    ],
  ])("from %s gets Bicep's warning", async (_name, lines, values, origin) => {
    const { files } = await render(SCALE, lines, { values });
    expect(files[0].failure).toBeUndefined();
    expect(files[0].warnings).toContainEqual(
      expect.stringMatching(`^${origin}: the value of "p": BCP089: .*"replcas".* Did you mean "replicas"`),
    );
  });

  test('in a Secret is not quoted', async () => {
    const values = [{ name: 'p', text: '{"hunter2": 5}', isSecret: true, origin: 'Secret s' }];
    expect((await render(SCALE, '', { values })).files[0].warnings).toEqual([
      expect.stringMatching(
        /^Secret s: the value of "p": BCP037: it does not fit its type, and Bicep's message may quote a secret$/,
      ),
    ]);
  });

  test('is not looked for where the type has no properties, which saves a compile', async () => {
    const before = bicep.lookups.length;
    await render('param p object', 'param p = { replcas: 5 }');
    expect(bicep.lookups.length - before).toBe(2);
  });

  test('is not seen in a right value, whatever else the template takes', async () => {
    const { files } = await render(
      `${SCALE}\nparam q int\noutput o int = q`,
      'param p = { replicas: -5 }\nparam q = 1',
    );
    expect([files[0].failure, files[0].warnings]).toEqual([undefined, []]);
  });
});

describe("a type that comes from a resource's", () => {
  // The toolchain's Bicep has `resourceInput<>` under its first name, as an experiment.
  const CONTAINER =
    "param p resource<'Applications.Core/containers@2023-10-01-preview'>.properties.container";
  const config = { 'bicepconfig.json': '{"experimentalFeaturesEnabled": {"resourceDerivedTypes": true}}' };

  test('takes a right value', async () => {
    const rendering = await render(CONTAINER, "param p = { image: 'i' }", {}, config);
    expect(propertiesByName(rendering).r.p).toEqual({ image: 'i' });
  });

  test('is checked in depth', async () => {
    const value = "param p = { image: 'i', ports: { web: { containerPort: 'eighty' } }, enw: {} }";
    expect(failuresOf(await render(CONTAINER, value, {}, config))).toEqual([
      expect.stringMatching(
        /^InvalidParameters: a.bicepparam:2:11: the value of "p": BCP036: .*"containerPort".*\n.*BCP089: .*"enw"/,
      ),
    ]);
  });
});

describe('text that we write is not linted', () => {
  const rules = [
    'no-unused-vars',
    'prefer-unquoted-property-names',
    'no-hardcoded-env-urls',
    'simplify-interpolation',
  ];
  const core = { rules: Object.fromEntries(rules.map((rule) => [rule, { level: 'error' }])) };
  const strict = { 'bicepconfig.json': JSON.stringify({ analyzers: { core } }) };
  const variables = new Map([
    ['STAGE', 'prod'],
    ['HOST', 'a.blob.core.windows.net'],
  ]);

  test.each([
    [
      "var fallback = 'dev'\nparam p = { dev: 'a', prod: 'b' }[readEnvironmentVariable('STAGE', fallback)]",
      'b',
    ],
    ["param p = { dev: 'a', prod: 'b' }[readEnvironmentVariable('STAGE')]", 'b'],
    ["param p = readEnvironmentVariable('HOST')", 'a.blob.core.windows.net'],
    ["param p = readEnvironmentVariable('NONE', readEnvironmentVariable('STAGE', 'x'))", 'prod'],
    ["param p = readEnvironmentVariable('STAGE', readEnvironmentVariable('HOST'))", 'prod'],
  ])('in %j', async (lines, value) => {
    const rendering = await render('param p string', lines, { variables }, strict);
    expect([propertiesByName(rendering).r.p, rendering.files[0].warnings]).toEqual([value, []]);
  });

  test('in the caller of a JSON template', async () => {
    const { output } = await bicep.compile({
      'a.bicep': radiusTemplate('param p string', extender('r', 'p: p')),
    });
    const files = {
      'a.json': JSON.stringify(output),
      'a.bicepparam': "using 'a.json'\nparam p = 'v'",
      ...strict,
    };
    expect(propertiesByName(await renderFiles(bicep.compiler, files)).r.p).toBe('v');
  });
});
