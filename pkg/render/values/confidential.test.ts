import { afterAll, expect, test } from '@jest/globals';
import { extender, radiusTemplate } from '../../bicep/testing/templates.ts';
import { openWarmCompiler } from '../../bicep/testing/test-compiler.ts';
import { failuresOf, propertiesByName, renderFiles } from '../testing/render-files.ts';

const bicep = await openWarmCompiler();
afterAll(() => bicep[Symbol.asyncDispose]());

const template = radiusTemplate(
  "@secure()\n@maxLength(12)\nparam password string = ''",
  'type login = { @secure()\nkey: string?\nuser: string? }',
  "param nested login?\nparam plain string = ''\nparam count int = 0\nparam size 'S' | 'M' = 'S'",
  extender('r', 'all: [password, nested, plain, count, size]'),
);
const READ = "readEnvironmentVariable('S')";

function render(lines, request, base = "param password = string(int('hunter2'))") {
  const files = {
    'a.bicepparam': `using 'a.bicep'\n${lines}`,
    'a.bicep': template,
    'base.bicepparam': `using none\n${base}`,
    'lib.bicep': "@export()\nvar shared = 'hunter2'",
  };
  const variables = { variables: new Map([['S', 'hunter2']]), secretVariables: new Set(['S']) };
  return renderFiles(bicep.compiler, files, { ...variables, ...request });
}

test.each([
  `param count = int(toUpper(${READ}))`,
  `var a = substring(${READ}, 0, 6)\nvar b = a\nparam count = b + 1`,
  `param plain = { a: 1 }[toUpper(${READ})]`,
  `param size = toUpper(${READ})`,
  `param count = ${READ}`,
  "param password = 'hunter2' + 1",
  'param password = hunter2',
  "param password = 'hunter2 is far too long'",
  "var a = 'hunter2'\nparam password = a\nparam count = a + 1",
  "param nested = { key: 'hunter2' + 1 }",
  "param nested = { key: ['hunter2'] }",
  "param nested = 'hunter2'",
  "import { shared as own } from 'lib.bicep'\nparam password = own\nparam count = own + 1",
  "extends 'base.bicepparam'",
])('the error in %j has a line, and no secret', async (lines) => {
  const failures = failuresOf(await render(lines));
  expect(failures).toEqual([expect.stringMatching(/\.bicepparam:\d+:\d+: /)]);
  expect(failures[0]).not.toMatch(/hunte/i);
});

test.each(['count', 'size', 'nested', 'password'])(
  "a Secret's text that does not fit %s is not quoted",
  async (name) => {
    const values = [{ name, text: '{"hunter2": hunter2}', isSecret: true, origin: 'Secret s' }];
    const failures = failuresOf(await render('', { values }));
    expect(failures).toEqual([expect.stringMatching(/^InvalidParameters: Secret s: /)]);
    expect(failures[0]).not.toContain('hunte');
  },
);

test('an error beside a secret keeps its message', async () => {
  expect(failuresOf(await render(`param password = ${READ}\nparam plain = nothing`))).toEqual([
    expect.stringContaining('a.bicepparam:3:15: BCP057: The name "nothing" does not exist'),
  ]);
});

test('only what is computed from a secret variable is masked', async () => {
  const rendering = await render(`var a = ${READ}\nparam plain = base64(a)\nparam count = 2`);
  expect(propertiesByName(rendering).r.all).toEqual(['(secure)', null, '(secure)', 2, 'S']);
});

test("a base file's error is given once, at its own line, and without the secret", async () => {
  const lines =
    "extends 'base.bicepparam'\nparam plain = 'a harmless value that is long enough to hold the offset'";
  const base = "// shared by every stage, and kept here\nparam password = 'hunter2' + 1";
  expect(failuresOf(await render(lines, {}, base))).toEqual([
    expect.stringMatching(
      /^BuildFailed: base.bicepparam:3:18: BCP045: Bicep's message about "password" is left out[^\n]*$/,
    ),
  ]);
});

test.each([
  ["param password = 'hunter2'\nparam plain = 'db://u:${password}@h'", '(secure)'],
  ["param password = 'hunter2'\nvar a = { b: base64(password) }\nparam plain = a.b", '(secure)'],
  ["var a = 'hunter2'\nparam password = a\nparam plain = toUpper(a)", '(secure)'],
  ["import * as lib from 'lib.bicep'\nparam password = lib.shared\nparam plain = lib.shared", '(secure)'],
  ["param nested = { key: 'hunter2' }\nparam plain = nested.key", '(secure)'],
  ["param nested = { key: 'hunter2' }\nparam plain = string(nested)", '(secure)'],
  ["param nested = { key: 'hunter2', user: 'ann' }\nparam plain = nested.user", 'ann'],
  ["var stage = 'dev'\nparam password = '${stage}-pw'\nparam plain = stage", 'dev'],
  ["param password = 'hunter2'\nparam plain = { password: 'none' }.password", 'none'],
])('after %j, the plain parameter shows as %s', async (lines, shown) => {
  const { all } = propertiesByName(await render(lines)).r;
  expect(all[2]).toBe(shown);
  expect(JSON.stringify(all)).not.toMatch(/hunte/i);
});

test('a secure member is masked in any letter case, and its neighbour is not', async () => {
  const { all } = propertiesByName(await render("param nested = { user: 'ann', Key: 'hunter2' }")).r;
  expect(all[1]).toEqual({ user: 'ann', Key: '(secure)' });
});
