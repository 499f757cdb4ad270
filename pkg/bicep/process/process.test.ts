import { execFileSync } from 'node:child_process';
import { globSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { afterEach, expect, jest, test } from '@jest/globals';
import { LIMITS, MIB } from '../../base/limits.ts';
import { failureOf } from '../../base/testing/failure-of.ts';
import { openCompiler } from '../open-compiler.ts';
import { extender } from '../testing/templates.ts';
import { openTestCompiler, radiusTypes } from '../testing/test-compiler.ts';
import { PATIENT_LIMITS } from '../testing/warm-bicep.ts';

afterEach(() => void jest.useRealTimers());

async function recordedPid({ folder }) {
  const [name] = (await readdir(folder))
    .filter((each) => each.endsWith('.pid'))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }));
  const pid = Number(await readFile(join(folder, name), 'utf8'));
  expect(pid).toBeGreaterThan(1);
  return pid;
}

/** A process that stays ends the test at its time limit. */
async function untilGone(pid) {
  try {
    while (process.kill(pid, 0)) await setTimeout(10);
  } catch (error) {
    expect(error.code).toBe('ESRCH');
  }
}

test('a process is kept warm, replaced when it dies or freezes, and ended with the compiler', async () => {
  await using bicep = await openTestCompiler();
  const compile = async (value) => {
    const { output } = await bicep.compile({ 'main.bicep': `output a int = ${value}` });
    expect(output.outputs.a.value).toBe(value);
    return recordedPid(bicep);
  };
  const first = await compile(1);
  expect(await compile(2)).toBe(first);

  process.kill(first, 'SIGKILL');
  const second = await compile(3);

  process.kill(second, 'SIGSTOP');
  jest.useFakeTimers({ doNotFake: ['nextTick', 'queueMicrotask', 'setImmediate'] });
  const compiling = compile(4);
  while (jest.getTimerCount() === 0) await setTimeout(10);
  jest.advanceTimersByTime(LIMITS.compileMs);
  jest.useRealTimers();
  const third = await compiling;
  expect(new Set([first, second, third]).size).toBe(3);
  await untilGone(second);

  await bicep.compiler[Symbol.asyncDispose]();
  await untilGone(third);
});

test('a process that has grown is replaced between compiles', async () => {
  await using bicep = await openTestCompiler(undefined, {
    limits: { ...PATIENT_LIMITS, compileBytes: 1024 * MIB },
  });
  await bicep.compile({ 'a.bicep': '' });
  const first = await recordedPid(bicep);
  const large = 'using none\nparam p = length(map(range(0, 500), i => range(0, 9000)))';
  expect((await bicep.compile({ 'a.bicepparam': large })).output.parameters.p.value).toBe(500);
  await bicep.compile({ 'a.bicep': '// more' });
  expect(await recordedPid(bicep)).not.toBe(first);
});

test('YAML is called malformed only by a new process, and only for one attempt', async () => {
  await using bicep = await openTestCompiler();
  await bicep.compile({ 'a.bicep': '' });
  const first = await recordedPid(bicep);
  const files = { 'a.bicep': "output a object = loadYamlContent('b')", b: 'a: [' };
  for (const attempt of ['1', '1', '2']) {
    const { message } = await failureOf(bicep.compile(files, {}, { attempt }));
    expect(message).toMatch(/^a.bicep:1:\d+: BCP340: .*well-formed. If it is, Bicep ran out of memory/);
    expect(await recordedPid(bicep)).not.toBe(first);
  }
  expect(bicep.lookups).toEqual([false, false, true, false]);
});

test("Bicep's version is known once it has started", async () => {
  await using bicep = await openTestCompiler();
  expect(bicep.compiler.bicepVersion).toBeUndefined();
  await bicep.compile({ 'a.bicep': '' });
  expect(execFileSync('bicep', ['--version'], { encoding: 'utf8' })).toContain(
    `version ${bicep.compiler.bicepVersion} `,
  );
});

test.each([
  ['is missing', 'exec /no/such/bicep', /not found|No such file/],
  ['exits at once', 'exit 0', /could not be started/],
])('a Bicep that %s is an outage, with a remedy', async (_name, command, cause) => {
  await using bicep = await openTestCompiler(command);
  const { kind, reason, message } = await failureOf(bicep.compile({ 'main.bicep': '' }));
  expect([kind, reason]).toEqual(['failed', 'CompilerUnavailable']);
  expect(message).toMatch(cause);
  expect(message).toContain('name it with --bicep-path');
});

test('Bicep is given only the variables that it needs', async () => {
  await using bicep = await openTestCompiler('env >"$HOME/seen"');
  await failureOf(bicep.compile({ 'main.bicep': '' }));
  const [file] = globSync('*/home/seen', { cwd: bicep.folder });
  const seen = await readFile(join(bicep.folder, file), 'utf8');
  expect(seen).toMatch(/^PATH=/m);
  expect(seen).not.toMatch(/^(FLUX_RADIUS_TYPES|NODE_\w+|NO_PROXY|HTTPS_PROXY)=/im);
  expect(seen).toMatch(/^ALL_PROXY=http:\/\/127.0.0.1:0$/m);
});

test("a compile leaves none of a release's files, variables or extensions for the next to read", async () => {
  await using bicep = await openTestCompiler();
  const filesLeft = async () =>
    (await readdir(bicep.folder, { recursive: true, withFileTypes: true }))
      .filter((entry) => entry.isFile() && entry.parentPath !== bicep.folder)
      .map(({ name }) => name);
  await bicep.compile({ 'a.bicep': '' });
  const before = await filesLeft();

  await bicep.compile({ 'a.bicepparam': "using none\nparam a = readEnvironmentVariable('A')" }, { A: 'a' });
  for (const name of ['a', 'b']) {
    const { output } = await bicep.compile({
      'a.bicep': `extension own\n${extender(name)}`,
      'bicepconfig.json': '{"extensions": {"own": "own.tgz"}}',
      'own.tgz': await radiusTypes(),
    });
    expect(output.imports[output.resources[name].import].provider).toBe('Radius');
  }
  await failureOf(bicep.compile({ 'a.bicep': 'broken' }));
  expect(await filesLeft()).toEqual(before);
});

test('types that cannot be read are reported at the start', async () => {
  await expect(openCompiler({ bicepPath: 'bicep', folder: '', typesPath: '/no/such.tgz' })).rejects.toThrow(
    'FLUX_RADIUS_TYPES names /no/such.tgz, which cannot be read (ENOENT)',
  );
});
