// The controller as users run it: a pod of its image, installed by the chart.
import { expect, test } from '@jest/globals';
import { BICEP_CONFINEMENT, CONFINED } from '../../../api/names.ts';
import { environmentFiles, extender } from '../../harness/bicep.ts';
import { meanMillicores, peakMiB } from '../../harness/container-use.ts';
import { kernelHasLandlock } from '../../harness/debian-root.ts';
import { eventually } from '../../harness/eventually.ts';
import { outputOf } from '../../harness/program.ts';
import { asSingleFile } from '../../harness/single-file.ts';
import { useStack } from '../../harness/suite.ts';
import { answerOf, probeAt, webFiles } from '../../harness/web.ts';
import { CONTROLLER_NAMESPACE, HELM_UPGRADE } from '../../stack/node/chart.ts';

const { cluster, inScenario } = useStack();
const { env } = cluster.stack;

const kubectl = (args, input = '') =>
  outputOf('kubectl', [`--namespace=${CONTROLLER_NAMESPACE}`, ...args], { env, input });
const list = async (kind) => JSON.parse(await kubectl(['get', kind, '--output=json'])).items;
const inController = (script, input = '') =>
  kubectl(['exec', '--stdin', 'deployment/flux-radius-controller', '--', 'sh', '-ec', script], input);

test(
  'a commit reaches a pod that answers with the new version, and deleting the release ends the pod',
  inScenario(async (s) => {
    const source = await s.git('all', { ...environmentFiles(s.name), ...webFiles('web:1', probeAt('/')) });
    const release = await s.release('shop', { sourceRef: source.ref });
    await release.ready();
    expect(await eventually(() => answerOf(s), 500)).toBe('web:1');

    const revision = await source.commit(webFiles('web:2', probeAt('/')));
    expect(await release.ready()).toMatchObject({ lastAppliedRevision: revision });
    await eventually(async () => expect(await answerOf(s)).toBe('web:2'), 500);

    await release.delete();
    await release.gone();
    await eventually(
      async () => expect(await s.kubectl('shop', 'get', 'pods', '--output=name')).toBe(''),
      500,
    );
  }),
);

test('the memory that the controller requests covers what it and Bicep have used, and is not far above it', async () => {
  const [usedMiB, millicores] = [await peakMiB(inController), await meanMillicores(inController)];
  const [{ spec }] = await list('pods');
  const requestedMiB = Number(spec.containers[0].resources.requests.memory.replace(/Mi$/, ''));
  process.stderr.write(
    `The controller's pod has used ${Math.round(usedMiB)} of ${requestedMiB} MiB, and ${Math.round(millicores)}m of CPU\n`,
  );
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

test(
  'a helm upgrade in the middle of a deployment loses nothing, and repeats nothing',
  inScenario(async (s) => {
    const first = webFiles('web:1', probeAt('/'), extender('old'));
    const source = await s.git('all', { ...environmentFiles(s.name), ...first });
    const release = await s.release('shop', { sourceRef: source.ref });
    await release.ready();
    const [before] = await list('pods');
    const newPods = async () =>
      JSON.parse(await s.kubectl('shop', 'get', 'pods', '--output=json')).items.filter(
        ({ spec }) => spec.containers[0].image === 'example.test/web:2',
      );

    const writes = await s.writesDuring(async () => {
      // Radius is at work on the container until the test lets its probe pass, and `later` has to wait for that.
      const later = extender('later', 'after: web.properties.container.image');
      const revision = await source.commit(webFiles('web:2', probeAt('/go'), later));
      await eventually(
        async () => expect(await newPods()).toMatchObject([{ status: { phase: 'Running' } }]),
        500,
      );
      const [{ metadata: waiting }] = await newPods();

      const change = `--set-json=extraEnv=${JSON.stringify([{ name: 'UPGRADED_IN', value: s.name }])}`;
      await outputOf('helm', [...HELM_UPGRADE, '--reset-then-reuse-values', change], { env });
      await kubectl(['wait', '--for=delete', `pod/${before.metadata.name}`, '--timeout=5m']);
      expect(await s.resource('Applications.Core/extenders/later')).toBeUndefined();
      expect(await s.resource('Applications.Core/extenders/old')).toBeDefined();
      expect(await answerOf(s)).toBe('web:1');

      await s.kubectl('shop', 'exec', waiting.name, '--', 'touch', '/www/go');
      expect(await release.ready()).toMatchObject({
        lastAppliedRevision: revision,
        history: [{ version: 2 }, { version: 1 }],
      });
      expect(await newPods()).toMatchObject([{ metadata: { uid: waiting.uid } }]);
    });

    expect(writes).toEqual([
      'PUT Applications.Core/containers/web',
      'PUT Applications.Core/extenders/later',
      'DELETE Applications.Core/extenders/old',
    ]);
    await eventually(async () => expect(await answerOf(s)).toBe('web:2'), 500);
    expect((await release.events()).filter(({ type }) => type === 'Warning')).toEqual([]);
  }),
);
