// The controller as users run it: a pod of its image, installed by the chart.
import { expect, test } from '@jest/globals';
import { BICEP_CONFINEMENT, CONFINED } from '../../../api/names.ts';
import { kernelHasLandlock } from '../../harness/debian-root.ts';
import { outputOf } from '../../harness/program.ts';
import { asSingleFile } from '../../harness/single-file.ts';
import { useStack } from '../../harness/suite.ts';
import { CONTROLLER_NAMESPACE } from '../../stack/node/chart.ts';

const { cluster } = useStack();
const { env } = cluster.stack;

const kubectl = (args, input = '') =>
  outputOf('kubectl', [`--namespace=${CONTROLLER_NAMESPACE}`, ...args], { env, input });
const list = async (kind) => JSON.parse(await kubectl(['get', kind, '--output=json'])).items;
const inController = (script, input = '') =>
  kubectl(['exec', '--stdin', 'deployment/flux-radius-controller', '--', 'sh', '-ec', script], input);

test('the memory that the controller requests covers what it and Bicep have used, and is not far above it', async () => {
  const peaks = await inController('cat /proc/[0-9]*/status | grep VmHWM');
  const usedMiB = [...peaks.matchAll(/\d+/g)].reduce((sum, [kib]) => sum + Number(kib) / 1024, 0);
  const [{ spec }] = await list('pods');
  const requestedMiB = Number(spec.containers[0].resources.requests.memory.replace(/Mi$/, ''));
  process.stderr.write(`The controller's pod has used ${Math.round(usedMiB)} of ${requestedMiB} MiB\n`);
  expect(usedMiB).toBeLessThan(requestedMiB);
  expect(usedMiB).toBeGreaterThan(requestedMiB / 3);
});

test('the controller runs under restricted Pod Security, with no privilege and a read-only root', async () => {
  await expect(kubectl(['run', 'plain', '--image=example.test/web:1', '--dry-run=server'])).rejects.toThrow(
    'violates PodSecurity "restricted',
  );
  expect(await list('pods')).toMatchObject([
    { status: { containerStatuses: [{ ready: true, restartCount: 0 }] } },
  ]);
  const status = await inController('cat /proc/1/status');
  for (const line of [/^Uid:\t65534\t/m, /^CapBnd:\t0+$/m, /^NoNewPrivs:\t1$/m, /^Seccomp:\t2$/m])
    expect(status).toMatch(line);
  await expect(inController('touch /var/tmp/a')).rejects.toThrow('Read-only file system');
});

test('in the pod, Landlock keeps Bicep to its staged files, or the controller says why it does not', async () => {
  const [lease] = await list('leases');
  const said = lease.metadata.annotations[BICEP_CONFINEMENT];
  if (!kernelHasLandlock()) {
    process.stderr.write('\nNOT TESTED: this kernel has no Landlock, so Bicep was not confined in the pod\n');
    expect(said).toMatch(/landlock/i);
    return;
  }
  expect(said).toBe(CONFINED);

  const marker = 'planted-outside-the-source';
  const denied = expect.stringMatching(new RegExp(`^(?!.*${marker}).*denied`));
  const output = await inController(
    `cat >/tmp/unchecked.mjs; node /tmp/unchecked.mjs ${marker}; rm /tmp/unchecked.mjs`,
    await asSingleFile('e2e/harness/unchecked-bicep.ts'),
  );
  expect(JSON.parse(output)).toEqual({
    user: 65534,
    confinement: { isConfined: true },
    reads: {
      staged: expect.stringContaining(marker),
      file: denied,
      otherRelease: denied,
      jsonModule: denied,
      parentProcess: denied,
    },
    hasWritten: false,
  });
});
