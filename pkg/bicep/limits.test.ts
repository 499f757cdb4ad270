import { afterAll, expect, test } from '@jest/globals';
import { LIMITS, MIB } from '../base/limits.ts';
import { failureOf } from '../base/testing/failure-of.ts';
import { openTestCompiler } from './testing/test-compiler.ts';
import { PATIENT_LIMITS } from './testing/warm-bicep.ts';

const limits = { ...PATIENT_LIMITS, fileBytes: MIB, nesting: 20, moduleDepth: 3, compileBytes: 96 * MIB };
const bicep = await openTestCompiler(undefined, { limits });
afterAll(() => bicep[Symbol.asyncDispose]());

async function refusal(files, variables) {
  const { kind, reason, message } = await failureOf(bicep.compile(files, variables));
  expect([kind, reason, message]).toEqual(['stalled', 'LimitExceeded', expect.any(String)]);
  return message;
}

const nested = (depth, [open, close] = '[]') => `${open.repeat(depth)}1${close.repeat(depth)}`;
const times = (count, line) => Array.from({ length: count }, (_item, index) => line(index));
const module = (index) => `module m${index} 'm${index}.bicep' = { name: 'm${index}' }`;
const chain = (depth) =>
  Object.fromEntries(
    times(depth + 1, (index) => [`m${index}.bicep`, index < depth ? module(index + 1) : '']),
  );

test('what is just within the limits compiles', async () => {
  const { files } = await bicep.compile({
    'main.bicep': `${module(0)}\noutput a array = ${nested(20)}\noutput b array = loadJsonContent('b.json')\noutput c string = loadYamlContent('c.yaml').c`,
    'b.json': `${nested(20)} // [[[`,
    'c.yaml': 'c: c #'.padEnd(MIB),
    ...chain(2),
  });
  expect(files).toHaveLength(6);
});

const large = ' '.repeat(MIB + 1);
test.each([
  ['a template', { 'a.bicep': large }, /^a.bicep exceeds the limit of 1 MiB.*--max-file-size/],
  ['a config', { 'a.bicep': '', 'bicepconfig.json': large }, /^bicepconfig.json .*--max-file-size/],
  ['a loaded file', { 'a.bicep': "var a = loadTextContent('b')", b: large }, /^b .*--max-file-size/],
  ['brackets', { 'a.bicep': `\nvar a = ${nested(20_000)}` }, /^a.bicep:2:29: .* 20 levels.*--max-nesting/],
  ['parentheses', { 'a.bicep': `var a = ${nested(21, '()')}` }, /^a.bicep:1:29: .*--max-nesting/],
  ['interpolations', { 'a.bicep': `var a = ${nested(21, ["'${", "}'"])}` }, /--max-nesting/],
  ['loaded JSON', { 'a.bicep': "var a = loadJsonContent('b')", b: nested(20_000) }, /^b:1:21: .*nesting/],
  ['a JSON module', { 'a.bicep': "module m 'b.json' = {}", 'b.json': nested(20_000) }, /^b.json:1:21: /],
  ['a deep config', { 'a.bicep': '', '.bicepconfig': nested(20_000) }, /^.bicepconfig:1:21: .*nesting/],
  ['modules', chain(2000), /^m3.bicep:1:11: .* 3 levels.*--max-module-depth/],
  [
    'modules, by a longer way to one that was reached before',
    { 'a.bicep': `${module(1)}\n${module(0)}`, ...chain(3) },
    /^m0.bicep:1:11: .*--max-module-depth/,
  ],
  ['tokens', { 'a.bicep': `var a = [${'1,'.repeat(400_000)}]` }, /^a.bicep: .*--max-compile-memory/],
  [
    'the total of the files',
    {
      'a.bicep': times(30, (index) => `var a${index} = loadTextContent('f${index}')`).join('\n'),
      ...Object.fromEntries(times(30, (index) => [`f${index}`, large.slice(1)])),
    },
    /^a.bicep: .* 96 MiB.*--max-compile-memory/,
  ],
  [
    'the total of the variables',
    { 'a.bicepparam': `using none\nparam a = [${"readEnvironmentVariable('A'),".repeat(5000)}]` },
    /^a.bicepparam: .*--max-compile-memory/,
  ],
])('%s past a limit is refused without Bicep', async (_name, files, expected) => {
  const compiles = bicep.lookups.length;
  expect(await refusal(files, { A: large })).toMatch(expected);
  expect(bicep.lookups).toHaveLength(compiles);
});

test("a file that overflows Bicep's stack is past the limit on nesting", async () => {
  const files = { 'a.bicep': `param n bool\noutput a int = ${'n?1:'.repeat(45_000)}1` };
  expect(await refusal(files)).toMatch(/^a.bicep, or a file that it uses: .*--max-nesting/);
});

test("a file that fills Bicep's heap fails alone, and once", async () => {
  const files = { 'a.bicepparam': 'using none\nparam p = map(range(0, 9000), i => range(0, 9000))' };
  const [message, other] = await Promise.all([
    refusal(files),
    bicep.compile({ 'b.bicep': 'output b int = 1' }, {}, { owner: 'other' }),
  ]);
  expect(message).toMatch(/^a.bicepparam: .*--max-compile-memory/);
  expect(other.output.outputs.b.value).toBe(1);
  expect([await refusal(files), bicep.lookups.at(-1)]).toEqual([message, true]);
});

test('a file that takes too long is refused', async () => {
  await using hasty = await openTestCompiler(undefined, { limits: { ...LIMITS, compileMs: 1 } });
  expect(await failureOf(hasty.compile({ 'a.bicep': '' }))).toMatchObject({
    reason: 'LimitExceeded',
    message: expect.stringMatching(/^a.bicep: the time to compile it .*--max-compile-time/),
  });
});
