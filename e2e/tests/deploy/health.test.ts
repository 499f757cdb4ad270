import { expect, test } from '@jest/globals';
import { RADIUS_RELEASE } from '../../../api/names.ts';
import { application, container, CORE, environmentFiles, shopFiles } from '../../harness/bicep.ts';
import { eventually } from '../../harness/eventually.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();

const condition = ({ status }, type) => status.conditions?.find((each) => each.type === type);

test.concurrent.each([1, 3])(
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

test.concurrent(
  'a wrong probe is named while Radius waits, is sent once, and holds up neither its fix nor a delete',
  inScenario(async (s) => {
    const files = (path) => ({
      ...shopFiles('web:1'),
      'app.bicep': application(
        'shop',
        container(
          'web',
          `'example.test/web:1', livenessProbe: null, readinessProbe: { kind: 'httpGet', containerPort: 80, path: '${path}' }`,
        ),
      ),
    });
    const source = await s.git('all', { ...environmentFiles(s.name), ...files('/ready') });
    const release = await s.release('shop', { sourceRef: source.ref });
    await release.ready();

    const writes = await s.writesDuring(async () => {
      await source.commit(files('/does-not-exist'));
      await eventually(async () =>
        expect(condition(await release.get(), 'Ready').message).toMatch(
          /pod web-\S+: container web has not passed its readiness probe \(GET \/does-not-exist on port 80\)/,
        ),
      );
      // Radius by itself would wait for ten minutes.
      await source.commit(files('/healthy'));
      await release.ready();
    });
    expect(writes).toHaveLength(2);

    await source.commit(files('/does-not-exist/again'));
    await eventually(async () => expect(condition(await release.get(), 'Ready').message).toContain('probe'));
    await release.delete();
    await release.gone();
  }),
);

test.concurrent(
  'a container that crashes after it was ready is named with its exit code, is never Ready again, and is rolled back',
  inScenario(async (s) => {
    const source = await s.git('all', { ...environmentFiles(s.name), ...shopFiles('web:1') });
    const release = await s.release('shop', { sourceRef: source.ref, remediation: { rollback: true } });
    await release.ready();

    const bad = await source.commit(shopFiles('crashes:2'));
    await eventually(async () =>
      expect((await release.reaches('RetriesExceeded')).message).toMatch(
        /rolled back to version 1 [^]*pod web-\S+: container web exited with code 3/,
      ),
    );
    const verdicts = release.history
      .filter(({ status }) => status.lastAttemptedRevision === bad)
      .map((each) => condition(each, 'Ready').status);
    expect(verdicts.join()).not.toMatch(/True.*(Unknown|False).*True/);
    expect((await s.readyPods('shop')).map(({ spec }) => spec.containers[0].image)).toEqual([
      'example.test/web:1',
    ]);
  }),
);

test.concurrent(
  'a rotated secret restarts only the pods that read it, whoever has changed it, and an upgrade restarts none',
  inScenario(async (s) => {
    const reader = (name, source) =>
      container(
        name,
        `'example.test/web:1', env: { KEY: { valueFrom: { secretRef: { source: ${source}, key: 'key' } } } }`,
      );
    const store = `@secure()
param password string
resource store 'Applications.Core/secretStores@${CORE}' = {
  name: 'store'
  properties: { application: app.id, data: { key: { value: password } } }
}`;
    const template = application(
      'shop',
      store,
      reader('pay', 'store.id'),
      reader('mail', "'by-hand'"),
      container('web'),
    );
    const generations = () =>
      s.kubectl(
        'shop',
        'get',
        'deployments',
        '-o',
        'jsonpath={range .items[*]}{.metadata.name}:{.metadata.generation},{end}',
      );
    const setByHand = (value) =>
      s.kubectl('shop', 'patch', 'secret', 'by-hand', '-p', JSON.stringify({ stringData: { key: value } }));
    const runAgain = () => release.request().then(() => release.ready());

    await s.setData('Secret', 'given', { password: 'first-password' });
    const source = await s.git('all', {
      ...environmentFiles(s.name),
      ...shopFiles('web:1'),
      'app.bicep': template,
    });
    const release = await s.release('shop', {
      sourceRef: source.ref,
      parametersFrom: [{ kind: 'Secret', name: 'given' }],
    });
    await release.ready();
    await s.kubectl('shop', 'create', 'secret', 'generic', 'by-hand', '--from-literal=key=one');
    await runAgain();

    // An earlier controller has stored nothing about Secrets.
    const { inventory } = (await release.get()).status;
    const entries = inventory.entries.map(({ secretsRead, ...entry }) => entry);
    expect(entries).not.toEqual(inventory.entries);
    const body = { status: { inventory: { entries } } };
    await cluster.kube.patch(
      RADIUS_RELEASE,
      release,
      { type: 'merge', subresource: 'status', body },
      cluster.signal,
    );
    await runAgain();
    expect(await generations()).toBe('mail:1,pay:1,web:1,');

    await s.setData('Secret', 'given', { password: 'second-password' });
    await eventually(async () => expect(await generations()).toBe('mail:1,pay:2,web:1,'));
    await release.ready();
    await setByHand('two');
    await eventually(async () => expect(await generations()).toBe('mail:2,pay:2,web:1,'));
    expect(await s.writesDuring(runAgain)).toEqual([]);
    expect(await generations()).toBe('mail:2,pay:2,web:1,');
  }),
);
