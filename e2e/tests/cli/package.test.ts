import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { cp, mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { eventually } from '../../harness/eventually.ts';
import { writeFiles } from '../../harness/files.ts';
import { outputOf, runProgram } from '../../harness/program.ts';
import { GitSource } from '../../harness/sources.ts';
import { useStack } from '../../harness/suite.ts';
import { StackState } from '../../stack/state.ts';
import { repository } from '../../stack/toolchain.ts';

const { cluster, inScenario } = useStack();
const state = StackState.read(cluster.stack.dir);
const { version } = JSON.parse(await readFile(join(repository, 'package.json'), 'utf8'));
const folder = await mkdtemp(join(tmpdir(), 'package-'));
afterAll(() => rm(folder, { recursive: true, force: true }));

/** For a Git URL, npm installs every devDependency first. */
const INSTALL_LIMIT_MS = 600_000;

const npm = (cwd, ...args) =>
  outputOf('npm', [...args, '--prefer-offline', '--no-audit', '--no-fund'], { cwd });

/** Where the stack's own controller listens, which is stopped meanwhile. */
const controllerArguments = [
  `--metrics-addr=${state.address('controllerMetrics')}`,
  `--health-addr=${state.address('controllerHealth')}`,
  ...state.controllerFlags,
];
const controllerEnvironment = {
  KUBECONFIG: state.path('controller.kubeconfig'),
  TMPDIR: folder,
  // So that Bicep reaches no registry.
  HTTPS_PROXY: state.url('closed'),
  NO_PROXY: '127.0.0.1,localhost',
};

/** A Git URL sees only commits, so this commits a copy of the work tree. */
async function commitWorkTree() {
  const copy = join(folder, 'repository');
  const listed = await outputOf('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: repository,
  });
  for (const file of listed.split('\0').filter((file) => file && existsSync(join(repository, file)))) {
    await cp(join(repository, file), join(copy, file));
  }
  const identity = ['-c', 'user.name=flux-radius', '-c', 'user.email=flux-radius@example.com'];
  for (const args of [['init'], ['add', '--all'], [...identity, 'commit', '--message=Copy']]) {
    await outputOf('git', args, { cwd: copy, env: { GIT_CONFIG_GLOBAL: '/dev/null' } });
  }
  return `git+file://${copy}`;
}

async function pack() {
  await npm(repository, 'pack', `--pack-destination=${folder}`);
  return join(folder, `flux-radius-${version}.tgz`);
}

describe.each([
  ['npm pack', 'packed', pack],
  ['a Git URL', 'cloned', commitWorkTree],
])('installed from %s', (_origin, prefix, makePackage) => {
  const bin = (name) => join(folder, prefix, 'node_modules/.bin', name);
  const cli = (args, cwd = folder) =>
    outputOf(bin('flux-radius'), args, {
      cwd,
      env: { ...cluster.stack.env, HTTPS_PROXY: state.url('closed') },
    });

  beforeAll(async () => {
    await writeFiles(join(folder, prefix), { 'package.json': '{}' });
    await npm(join(folder, prefix), 'install', await makePackage());
    await cluster.stack.stop('controller');
  }, INSTALL_LIMIT_MS);
  afterAll(() => cluster.stack.start('controller'));

  test(
    'the plugin and the controller deploy the starter repository',
    inScenario(async (scenario) => {
      const { name } = scenario;
      const controller = spawn(bin('flux-radius-controller'), controllerArguments, {
        cwd: folder,
        env: { ...cluster.stack.env, ...controllerEnvironment },
        stdio: ['ignore', 'ignore', 'inherit'],
      });
      const exited = once(controller, 'exit');
      try {
        const source = new GitSource(scenario.placeFor(name));
        const starter = source.place.folder;
        await cli(['init', starter, '-n', name, `--name=${name}`, `--url=${source.url}`, '--branch=main']);
        await source.push({});
        await outputOf('kubectl', ['apply', '-f', join(starter, 'flux')], { env: cluster.stack.env });
        for (const stage of ['dev', 'prod'])
          await cli(['reconcile', `${name}-${stage}`, '-n', name, '--with-source']);

        await eventually(async () => {
          expect(await scenario.readyPods(`dev-${name}`)).toHaveLength(1);
          expect(await scenario.readyPods(`prod-${name}`)).toHaveLength(2);
        });
      } finally {
        controller.kill('SIGTERM');
        await exited;
      }
      expect(controller.exitCode).toBe(0);
    }),
  );

  test.each(['flux-radius', 'flux-radius-controller'])('%s says which Node to install', async (name) => {
    const env = { PATH: [process.env.OLD_NODE_BIN, process.env.PATH].join(delimiter) };
    expect(await runProgram(bin(name), ['--help'], { env })).toEqual({
      code: 1,
      stdout: '',
      stderr: expect.stringMatching(
        new RegExp(`^✗ ${name} needs Node.js 24 or later, and this is v20.*install it.*\n$`),
      ),
    });
  });

  test('each says how to install Bicep', async () => {
    await writeFiles(join(folder, 'app'), { 'app.bicep': '', 'app.bicepparam': "using './app.bicep'\n" });
    const env = { ...cluster.stack.env, ...controllerEnvironment };
    const missing = `--bicep-path=${join(folder, 'no-bicep')}`;
    const advice = expect.stringContaining('install it (https://aka.ms/bicep-install)');
    expect(
      await runProgram(bin('flux-radius'), ['build', join(folder, 'app'), missing], { env }),
    ).toMatchObject({
      code: 1,
      stderr: advice,
    });
    expect(
      await runProgram(bin('flux-radius-controller'), [...controllerArguments, missing], { env }),
    ).toMatchObject({
      code: 1,
      stdout: advice,
    });
  });
});

describe('a release', () => {
  const [home, image] = ['https://git.example.test/team/flux-radius', 'registry.example.test/controller'];
  const file = (name) => join(folder, 'release', name);
  beforeAll(() => outputOf('node', ['scripts/release.ts', home, image, file('.')], { cwd: repository }));

  test('has a plugin of one file, which its manifest describes', async () => {
    const plugin = parse(await readFile(file('radius.yaml'), 'utf8'));
    const sum = createHash('sha256')
      .update(await readFile(file(plugin.bin)))
      .digest('hex');
    expect(plugin).toMatchObject({
      kind: 'Plugin',
      name: 'radius',
      bin: 'flux-radius',
      versions: [{ version }],
    });
    expect(plugin.versions[0].platforms).toContainEqual({
      os: 'linux',
      arch: 'amd64',
      url: `${home}/releases/download/v${version}/flux-radius`,
      checksum: `sha256:${sum}`,
    });
    expect(await readFile(file('checksums.txt'), 'utf8')).toContain(`${sum}  flux-radius\n`);
    expect(await outputOf(file(plugin.bin), ['--version'], { cwd: folder })).toContain(version);
  });

  test('names its own image in install.yaml, the plugin and the chart', async () => {
    const installYaml = (await readFile(file('install.yaml'), 'utf8')).trim();
    expect(await outputOf(file('flux-radius'), ['install', '--export'], { cwd: folder })).toBe(installYaml);
    const fromSource = ['cli/main.ts', 'install', '--export', `--image=${image}:${version}`];
    expect(await outputOf('node', fromSource, { cwd: repository })).toBe(installYaml);
    expect(await outputOf('helm', ['template', file(`flux-radius-chart-${version}.tgz`)])).toContain(
      `image: "${image}:${version}"`,
    );
  });
});
