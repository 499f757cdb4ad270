import { expect, test } from '@jest/globals';
import { environmentFiles, shopFiles } from '../../harness/bicep.ts';
import { eventually } from '../../harness/eventually.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();

const condition = ({ status }, type) => status.conditions?.find((each) => each.type === type);

test.each([1, 3])(
  'a bad image with %d replicas is never Ready, and the fix is Ready with no failure reported',
  (replicas) =>
    inScenario(async (s) => {
      const source = await s.git('all', { ...environmentFiles(s.name), ...shopFiles('web:1') });
      const release = await s.release('shop', { sourceRef: source.ref, retryInterval: '1h' });
      expect((await release.ready()).conditions).toMatchObject([
        { type: 'Ready' },
        { type: 'Healthy', status: 'True' },
      ]);

      const bad = await source.commit(shopFiles('does-not-exist:2', replicas));
      await eventually(async () => {
        expect(condition(await release.get(), 'Healthy')).toMatchObject({
          status: 'False',
          message: expect.stringMatching(
            /^Applications\.Core\/containers\/web: Deployment\/\S+\/web: pod web-\S+: ErrImagePull/,
          ),
        });
      });
      expect(condition(await release.get(), 'Ready').status).toBe('False');

      const fixed = await source.commit(shopFiles('web:3', replicas));
      await release.ready();
      const verdicts = (revision) =>
        new Set(
          release.history
            .filter(({ status }) => status.lastAttemptedRevision === revision)
            .map((each) => condition(each, 'Ready').status),
        );
      expect(verdicts(bad)).toEqual(new Set(['Unknown', 'False']));
      expect(verdicts(fixed)).toEqual(new Set(['Unknown', 'True']));
      expect((await s.readyPods('shop')).map(({ spec }) => spec.containers[0].image)).toEqual(
        Array(replicas).fill('example.test/web:3'),
      );
    })(),
);

test(
  'health follows the pods by watch, with no commit and no write to Radius',
  inScenario(async (s) => {
    const source = await s.git('all', { ...environmentFiles(s.name), ...shopFiles('web:1') });
    const release = await s.release('shop', { sourceRef: source.ref });
    await release.ready();
    const [{ metadata, status: running }] = await s.readyPods('shop');
    const setStatus = (status) =>
      s.kubectl(
        'shop',
        'patch',
        'pod',
        metadata.name,
        '--subresource=status',
        '--type=merge',
        '-p',
        JSON.stringify({ status }),
      );

    const writes = await s.writesDuring(async () => {
      await cluster.stack.stop('kubelet');
      try {
        const unready = { conditions: [{ type: 'Ready', status: 'False', reason: 'ContainersNotReady' }] };
        await setStatus(unready);
        expect((await release.reaches('Progressing')).message).toMatch(
          /0 of 1 pods are available; pod web-\S+: ContainersNotReady/,
        );
        const [container] = running.containerStatuses;
        await setStatus({
          containerStatuses: [
            {
              ...container,
              ready: false,
              started: false,
              state: { running: null, waiting: { reason: 'CrashLoopBackOff' } },
            },
          ],
        });
        expect(await release.reaches('HealthCheckFailed')).toMatchObject({
          message: expect.stringContaining(`pod ${metadata.name}: CrashLoopBackOff`),
          deployments: [{ path: 'app.bicepparam', state: 'Failed' }, { state: 'Ready' }],
        });
        await setStatus(running);
      } finally {
        await cluster.stack.start('kubelet');
      }
      await release.ready();
    });
    expect(writes).toEqual([]);
  }),
);
