import { readFile } from 'node:fs/promises';
import { expect, jest, test } from '@jest/globals';
import { spawnSync } from 'node:child_process';
import { featureGatesOption } from './flags/feature-gates.ts';
import { parseOptions } from './options.ts';

const controller = (...args) =>
  spawnSync(process.execPath, [new URL('../main.ts', import.meta.url).pathname, ...args], {
    encoding: 'utf8',
  });

test("flags are read as Flux's controllers read them", () => {
  const argv = ['node', 'main', '--metrics-addr=[::1]:1234', '--min-retry-delay=1m30s', '--events-addr='];
  expect(parseOptions(argv, { RUNTIME_NAMESPACE: 'radius' })).toMatchObject({
    metricsAddr: { host: '::1', port: 1234 },
    healthAddr: { host: undefined, port: 9440 },
    minRetryDelay: 90_000,
    eventsAddr: '',
    namespace: 'radius',
  });
});

test.each([
  ['--http-retry=9', 'httpRetry', 9, 0],
  ['--log-encoding=console', 'logEncoding', 'console', 'json'],
  ['--kube-api-qps=2.5', 'kubeApiQps', 2.5, undefined],
])('%s is read, and may be left out', (flag, name, value, otherwise) => {
  const read = (...flags) => parseOptions(['node', 'main', ...flags], {})[name];
  expect([read(flag), read()]).toEqual([value, otherwise]);
});

test.each([
  ['--http-retry', '-1'],
  ['--log-encoding', 'xml'],
  ['--kube-api-qps', '0'],
])('%s=%s is refused', (flag, value) => {
  using stderr = jest.spyOn(process.stderr, 'write').mockImplementation(() => true);
  using _exit = jest.spyOn(process, 'exit').mockImplementation((code) => {
    throw new Error(`exit ${code}`);
  });
  expect(() => parseOptions(['node', 'main', `${flag}=${value}`], {})).toThrow('exit 1');
  expect(stderr).toHaveBeenCalledWith(expect.stringContaining(`argument '${value}' is invalid`));
});

test("Flux's feature gates add up over several flags", () => {
  const gatesOf = (...flags) => parseOptions(['node', 'main', ...flags], {}).featureGates;
  expect(
    gatesOf('--feature-gates=ExternalArtifact=false', '--feature-gates=CancelHealthCheckOnNewRevision=true,'),
  ).toEqual({ ExternalArtifact: false });
  expect(gatesOf()).toEqual({ ExternalArtifact: true });
});

test('a gate that would not do what it says is refused', () => {
  const { parseArg } = featureGatesOption();
  for (const gate of ['CacheSecretsAndConfigMaps=true', 'OOMWatch=true', 'constructor=true'])
    expect(() => parseArg(gate, {})).toThrow(`${gate} is not supported: leave it out`);
  expect(() => parseArg('ExternalArtifact', {})).toThrow('Write each like');
});

test('a bad flag is refused with a remedy', () => {
  expect(controller('--min-retry-delay', '5')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('write it like 30s'),
  });
});

test('the manual lists every flag', async () => {
  const pages = ['controller', 'limits', 'bicep'].map((page) =>
    readFile(new URL(`../../docs/${page}.md`, import.meta.url), 'utf8'),
  );
  const manual = (await Promise.all(pages)).join('');
  const flags = controller('--help')
    .stdout.match(/^ {2}--[\w-]+/gm)
    .map((flag) => flag.trim());
  expect(flags.length).toBeGreaterThan(10);
  expect(flags.filter((flag) => !manual.includes(`\`${flag}\``))).toEqual([]);
});
