// What can be checked of `make e2e-cluster` without Docker, and of `make e2e-node` without a node.
import { mkdir, readFile, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { sidecarPatches } from '../../cluster/sidecars.ts';
import { CLUSTER_SELECTION, CLUSTER_SUITE, WORKLOAD_IMAGES } from '../../cluster/suite.ts';
import { outputOf, runProgram } from '../../harness/program.ts';
import { useStack } from '../../harness/suite.ts';
import { StackState } from '../../stack/state.ts';
import { repository } from '../../stack/toolchain.ts';

const { cluster, inScenario } = useStack();
const { stack } = cluster;

test('without Docker it says that it was skipped', async () => {
  const env = { DOCKER_HOST: `unix://${join(stack.dir, 'absent.sock')}`, DOCKER_CONTEXT: '' };
  const finished = await runProgram('node', [join(repository, 'e2e/cluster/main.ts')], { env });
  expect(finished).toMatchObject({ code: 0, stdout: '', stderr: expect.stringContaining('SKIPPED') });
});

test('it runs every file of make e2e-node', async () => {
  const selected = async (...args) =>
    (await outputOf('jest', ['--listTests', ...args], { cwd: repository })).match(/e2e\/tests\/.*/g);
  const onNode = await selected('--selectProjects', 'pods');
  expect(onNode).toContain('e2e/tests/pods/controller.test.ts');
  expect((await selected(...CLUSTER_SELECTION)).sort()).toEqual(
    [...onNode, ...CLUSTER_SUITE.map((name) => `e2e/tests/${name}.test.ts`)].sort(),
  );
});

test('make e2e-node says that it was skipped, and why, on a machine that lacks something', async () => {
  const bin = join(stack.dir, 'only-sh');
  await mkdir(bin);
  await symlink('/bin/sh', join(bin, 'sh'));
  const finished = await runProgram(process.execPath, [join(repository, 'e2e/on-node.ts')], {
    env: { PATH: bin },
  });
  expect(finished).toMatchObject({
    code: 0,
    stdout: '',
    stderr: expect.stringMatching(/SKIPPED: .*root.*NOTHING/),
  });
});

test.each(CLUSTER_SUITE)('%s needs no local process, and no image that the cluster lacks', async (name) => {
  const text = await readFile(join(repository, `e2e/tests/${name}.test.ts`), 'utf8');
  expect(text).not.toMatch(/stack\.(start|stop|dir)|restartController|ENGINE_URL|METRICS_URL|is-refused/);
  const images = text.matchAll(/(?:(?<!source: ')example\.test\/|shopFiles\(')(\w+:\d+)/g);
  expect(WORKLOAD_IMAGES).toEqual(
    expect.arrayContaining([...images].map(([, image]) => `example.test/${image}`)),
  );
});

test(
  "the API server accepts the patches for Flux's pods",
  inScenario(async (s) => {
    const kubectl = (...args) => outputOf('kubectl', ['--namespace', s.name, ...args], { env: stack.env });
    const containers = {};
    for (const [name, patch] of Object.entries(sidecarPatches(StackState.read(stack.dir)))) {
      await kubectl('create', 'deployment', name, '--image=example.test/manager:1', '--replicas=0');
      const output = '--output=jsonpath={.spec.template.spec.containers[*].name}';
      containers[name] = await kubectl('patch', 'deployment', name, '--patch', JSON.stringify(patch), output);
    }
    expect(containers).toEqual({
      'source-controller': 'git registry manager',
      'notification-controller': 'alerts manager',
    });
  }),
);
