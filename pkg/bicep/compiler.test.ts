import { afterAll, describe, expect, test } from '@jest/globals';
import { failureOf } from '../base/testing/failure-of.ts';
import { stagedSettings } from './stage/config.ts';
import { extender, radiusTemplate } from './testing/templates.ts';
import { openWarmCompiler, radiusTypes } from './testing/test-compiler.ts';

const bicep = await openWarmCompiler();
afterAll(() => bicep[Symbol.asyncDispose]());

async function buildError(files, variables) {
  const { reason, message } = await failureOf(bicep.compile(files, variables));
  expect([reason, message]).toEqual(['BuildFailed', expect.not.stringContaining(bicep.folder)]);
  return message;
}

async function valueOf(expression, variables, files = {}) {
  const { output } = await bicep.compile(
    { 'a.bicepparam': `using './none.bicep'\nparam p = ${expression}`, ...files },
    variables,
  );
  return output.parameters.p.value;
}

const unusedIs = (level) =>
  JSON.stringify({ analyzers: { core: { rules: { 'no-unused-vars': { level } } } } });

describe('references', () => {
  test('every kind is followed, whatever the files are called', async () => {
    const { output, files } = await bicep.compile({
      'app/main.bicep': [
        "import { size, twice as double } from '../lib/Types.BICEP'",
        "module m '../lib/my module%20é.bicep' = { name: 'm' }",
        "output a array = [double(size), loadTextContent('a.txt'), loadJsonContent('a.json').b, loadYamlContent('a.yml').c]",
      ].join('\n'),
      'lib/Types.BICEP': '@export()\nvar size = 3\n@export()\nfunc twice(a int) int => 2 * a',
      'lib/my module%20é.bicep': "output b string = loadFileAsBase64('../app/a.txt')",
      'app/a.txt': 'text',
      'app/a.json': '{"b": 1}',
      'app/a.yml': 'c: 2',
      'unused.bicep': 'broken',
    });
    expect(files).toHaveLength(7);
    expect(JSON.stringify(output)).toContain(btoa('text'));
  });

  test.each([
    ["module m '../../m.bicep' = {}", '1:10: the path "../../m.bicep" leaves the source'],
    ["import * as m from 'a/../../../m.bicep'", '1:20: the path "a/../../../m.bicep" leaves the source'],
    ["extension '../../types.tgz'", '1:11: the path "../../types.tgz" leaves the source'],
    ["\ufeff\ufeffmodule m '../../m.bicep' = {}", 'leaves the source'],
    ["var a = loadTextContent('%2e%2e/a.txt')", '1:25: app/%2e%2e/a.txt does not exist'],
    ["var a = loadTextContent('/a.txt')", 'is absolute'],
    ["var a = loadTextContent('file:///a.txt')", 'is absolute'],
    ["var a = loadTextContent('..\\\\a.txt')", 'has a backslash'],
    ["module m '../a.txt' = {}", 'a.txt is not a Bicep file'],
    ["module m 'ts:a/b/c:1' = {}", 'template specs need Azure credentials'],
    ["module m 'main.bicep' = { name: 'm' }", '1:10: BCP094'],
  ])('%j is refused', async (text, expected) => {
    const message = await buildError({ 'app/main.bicep': text, 'a.txt': '' });
    expect(message).toMatch(/^app\/main\.bicep:1:\d+: /);
    expect(message).toContain(expected);
  });

  test.each([
    "var a = 'a' =~ 'A' && 'a' !~ 'b'",
    'var a = [\n\t#disable-next-line BCP037 /* why */\n  1\n]',
    "var a = '${1 /* a\ncomment */}'",
    "var a = '${'''\nlines\n'''}'",
    "var a = [''''a'''', '$', '$${1}', '\\u{1F600}', 'a\u2028b']",
    "func f(\n  provider string,\n  import string\n) string => '${provider}${import}'",
    "#disable-next-line no-unused-vars // it's fine\nvar from = { using: 'a' }",
  ])('the unusual but valid %j compiles', async (text) => {
    expect((await bicep.compile({ 'main.bicep': text })).output).toHaveProperty('resources');
  });
});

describe('encodings', () => {
  const text = "using none\r\n// Grüße\r\nparam p = 'Café'\r\n";
  test.each([
    ['UTF-8 with a mark', Buffer.from(`\ufeff${text}`)],
    ['UTF-16LE', Buffer.from(`\ufeff${text}`, 'utf16le')],
    ['UTF-16BE', Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
    ['a code page, if only comments need it', Buffer.from(text.replace('é', '\\u{e9}'), 'latin1')],
  ])('reads %s', async (_name, bytes) => {
    expect((await bicep.compile({ 'a.bicepparam': bytes })).output.parameters).toEqual({
      p: { value: 'Café' },
    });
  });

  test.each([
    ['latin1', 'a.bicepparam:3:15: this character is not UTF-8'],
    ['utf16le', 'a.bicepparam:1:1: this is not text, or is UTF-16 without a byte order mark'],
  ])('refuses %s that would be misread', async (encoding, expected) => {
    expect(await buildError({ 'a.bicepparam': Buffer.from(text, encoding) })).toContain(expected);
  });
});

describe('config', () => {
  const main = { 'a/b/main.bicep': 'var unused = 1' };

  test.each([
    ['the nearest wins', { 'bicepconfig.json': unusedIs('error'), 'a/bicepconfig.json': unusedIs('off') }],
    ['.bicepconfig counts', { 'bicepconfig.json': unusedIs('error'), 'a/.bicepconfig': unusedIs('off') }],
    [
      'bicepconfig.json goes first',
      { '.bicepconfig': unusedIs('error'), 'bicepconfig.json': unusedIs('off') },
    ],
    ['comments and a last comma pass', { '.bicepconfig': `// c\n${unusedIs('off').replace(/}$/, ',}')}` }],
  ])('%s', async (_name, configs) => {
    expect((await bicep.compile({ ...main, ...configs })).warnings).toEqual([]);
  });

  test('a change at the same path takes effect', async () => {
    const { warnings } = await bicep.compile({ ...main, 'bicepconfig.json': unusedIs('warning') });
    expect(warnings).toEqual([expect.stringMatching(/^a\/b\/main.bicep:1:5: no-unused-vars/)]);
    expect(await buildError({ ...main, 'bicepconfig.json': unusedIs('error') })).toContain('no-unused-vars');
  });

  test('the version that it asks for is passed on, for a Bicep that knows the setting to check', async () => {
    const settings = { bicep: { version: '>=0.1.0', other: 1 } };
    expect(stagedSettings({ settings }, {}).bicep).toEqual({ version: '>=0.1.0' });
    const { output } = await bicep.compile({ ...main, 'bicepconfig.json': JSON.stringify(settings) });
    expect(output.variables).toEqual({ unused: 1 });
  });

  test('a module has its own', async () => {
    const files = { 'main.bicep': "module m 'a/b/main.bicep' = { name: 'm' }\nvar unused = 1", ...main };
    expect(await buildError({ ...files, 'a/.bicepconfig': unusedIs('error') })).toMatch(
      /^a\/b\/main.bicep:1:5: [^\n]*$/,
    );
  });

  test.each([
    ['{\n  "a" 1 }', /^bicepconfig.json:2:7: this is not valid JSON/],
    [
      '{"experimentalFeaturesEnabled": {"invented": true}}',
      /^bicepconfig.json:1:46: the experimental feature "invented" is not known/,
    ],
    ['[]', /^bicepconfig.json:1:1: the config must be a JSON object/],
    ['{"extends": "../a.json"}', /^bicepconfig.json:1:13: a config cannot extend/],
    ['{"extensions": {"radius": "../r.tgz"}}', /^bicepconfig.json:1:27: .* leaves the source/],
    ['{"extensions": {"radius": "r.tgz"}}', /^bicepconfig.json:1:27: r.tgz does not exist/],
    ['{"extensions": {"radius": "damaged.tgz"}}', /^damaged.tgz:1:1: this is not a .tgz archive/],
  ])('%j is refused', async (config, expected) => {
    const files = { 'main.bicep': radiusTemplate(), 'bicepconfig.json': config, 'damaged.tgz': 'version 1' };
    expect(await buildError(files)).toMatch(expected);
  });

  test('an archive is found from the config, and a cacheRootDirectory inside the source is ignored', async () => {
    const cacheRootDirectory = 'chosen-by-the-source';
    const { output } = await bicep.compile({
      'app/main.bicep': `extension own\n${extender('a')}`,
      'bicepconfig.json': JSON.stringify({ cacheRootDirectory, extensions: { own: './types/own.tgz' } }),
      'types/own.tgz': await radiusTypes(),
    });
    expect(output.imports[output.resources.a.import].provider).toBe('Radius');
  });
});

describe('mending', () => {
  test.each([
    [
      'import radius as radius\n',
      'main.bicep:1:1: Bicep no longer accepts "import radius": write "extension radius"',
    ],
    [
      'provider radius\n',
      'main.bicep:1:1: Bicep no longer accepts "provider radius": write "extension radius"',
    ],
    ['', 'main.bicep:1:1: this file declares Radius resources: add "extension radius"'],
  ])('a template that starts with %j compiles, with a warning', async (start, warning) => {
    const { output, warnings } = await bicep.compile({ 'main.bicep': `${start}${extender('a')} // end` });
    expect(output.resources.a.import).toMatch(/^radius$/i);
    expect(warnings).toEqual([warning]);
  });

  const container = (...members) => ({
    'main.bicep': radiusTemplate(
      "resource web 'Applications.Core/containers@2023-10-01-preview' = {",
      "  name: 'web'",
      "  properties: { application: 'a', container: {",
      "    image: 'web'",
      ...members,
      '  } }',
      '}',
    ),
  });

  test('extensions inside container is a warning', async () => {
    const { output, warnings } = await bicep.compile(container('    extensions: []'));
    expect(output.resources.web.properties.properties.container).toEqual({ image: 'web', extensions: [] });
    expect(warnings).toEqual([
      expect.stringMatching(/^main.bicep:6:5: BCP037: .* move "extensions" beside "container"/),
    ]);
  });

  test('any other unknown property there stays an error', async () => {
    expect(await buildError(container('    extensions: []', '    imag: 1'))).toMatch(
      /^main.bicep:7:5: BCP0\d+: .*"imag"[^\n]*$/,
    );
  });
});

describe('readEnvironmentVariable', () => {
  test('gives exactly the text that was passed', async () => {
    const A = "it's ${x} \\ \r\n\0 😀 [a]";
    expect(await valueOf("readEnvironmentVariable('A', 'default')", { A })).toBe(A);
    expect(await valueOf("'<${sys.readEnvironmentVariable('A', 'default')}>'", { A: '' })).toBe('<>');
  });

  test('a value does not join the quotes beside its call', async () => {
    const text = "using none\nvar s = ''readEnvironmentVariable('V')\nvar t = '''\nparam a = nothing\n// '''";
    expect(await buildError({ 'a.bicepparam': text }, { V: 'v' })).toMatch(
      /^a.bicepparam:2:11: BCP019[^\n]*$/,
    );
  });

  test('needs no space around it, and neither does the path of using', async () => {
    const text = "using'a.bicep'\nparam p = true?readEnvironmentVariable('V'):''";
    const { output } = await bicep.compile({ 'a.bicepparam': text }, { V: 'v' });
    expect(output.parameters).toEqual({ p: { value: 'v' } });
  });

  test('does not see even what Bicep itself is given', async () => {
    expect(await valueOf("readEnvironmentVariable('PATH', 'default')")).toBe('default');
    expect(
      await buildError({ 'a.bicepparam': "using none\nparam p = readEnvironmentVariable('HOME')" }),
    ).toMatch(/^a.bicepparam:2:11: the variable "HOME" is not set: add it/);
  });

  test('is no function in a template, as in Bicep', async () => {
    expect(
      await buildError({ 'main.bicep': "output a string = readEnvironmentVariable('A')" }, { A: 'a' }),
    ).toContain('BCP057');
  });

  test.each(['int(%)', '% + 1', '%.member', '{ a: 1 }[%]'])(
    'the error in %s does not quote the value',
    async (form) => {
      const files = {
        'a.bicepparam': `using none\nparam p = ${form.replace('%', "readEnvironmentVariable('A')")}`,
      };
      for (const A of ['hunter2', "hunter's\n2", 'hunt'])
        expect(await buildError(files, { A })).not.toContain('hunt');
    },
  );
});

describe('results', () => {
  test('a 64-bit integer stays exact, and a value that is missing is null', async () => {
    expect(await valueOf('[9223372036854775807, first([]), null]')).toEqual([2n ** 63n - 1n, null, null]);
  });

  test('line and column are those of the original, after edits of any length', async () => {
    const line =
      "param p = ['😀', readEnvironmentVariable('A'), loadTextContent('./some/long/path.txt'), nothing]";
    const files = {
      'a.bicepparam': `using './a.bicep'\r\nparam q = readEnvironmentVariable(\r\n'A'\r\n)\r\n${line}`,
    };
    expect(await buildError({ ...files, 'some/long/path.txt': '' }, { A: 'x'.repeat(99) })).toContain(
      `a.bicepparam:5:${line.indexOf('nothing') + 1}: BCP057`,
    );
  });

  test.each([
    ['param memory = 2Gi', 'base.bicepparam:2:17: BCP019'],
    ['parm replicas = 5', 'base.bicepparam:2:1: BCP337'],
    ['param o = {\n  a: 1\n  b = 2\n}', 'base.bicepparam:4:5: BCP018'],
  ])('%j in a base file is an error at its own line', async (lines, expected) => {
    const files = {
      'a.bicepparam': "using none\nextends 'base.bicepparam'",
      'base.bicepparam': `using none\n${lines}`,
    };
    expect(await buildError(files)).toMatch(new RegExp(`^${expected}`));
  });

  test('a flood of errors is cut short', async () => {
    const text = Array.from({ length: 13 }, (_item, index) => `output o${index} int = 'text'`).join('\n');
    expect((await buildError({ 'main.bicep': text })).split('\n').slice(10)).toEqual(['and 3 more errors']);
  });

  test('the same content is compiled once, and is reported under its own name', async () => {
    await bicep.compile({ 'one.bicep': 'var once = 1' });
    const { warnings } = await bicep.compile({ 'two.bicep': 'var once = 1' });
    expect([bicep.lookups.slice(-2), warnings]).toEqual([
      [false, true],
      [expect.stringMatching(/^two.bicep:1:5/)],
    ]);
  });
});
