import { expect, test } from '@jest/globals';
import { withoutWriteTag } from '../../../pkg/radius/tags.ts';
import { CORE_NAMESPACES } from '../../../pkg/radius/ids.ts';
import { environmentFiles, extender, shopFiles } from '../../harness/bicep.ts';
import { eventually } from '../../harness/eventually.ts';
import { useStack } from '../../harness/suite.ts';

const { inScenario } = useStack();

const [WEB, NOTE] = ['Applications.Core/containers/web', 'Applications.Core/extenders/note'];
const workload = async (s) =>
  JSON.parse(await s.kubectl('shop', 'get', 'deployment', 'web', '-o', 'json')).spec;

async function deployed(s, driftDetection) {
  const source = await s.git('all', {
    ...environmentFiles(s.name),
    ...shopFiles('web:1', 2, extender('note', "text: 'git'")),
  });
  const release = await s.release('shop', { sourceRef: source.ref, driftDetection });
  await release.ready();
  return { source, release };
}

// Radius has no watch, so a change to its records is found by the next reconcile. Workloads are watched.
const DRIFTS = {
  'a resource changed through Radius': async (s, release) => {
    await s.putByHand(NOTE, { properties: { ...(await s.resource(NOTE)).properties, text: 'hand' } });
    await release.request();
  },
  'a resource deleted through Radius': (s, release) => s.deleteByHand(NOTE).then(() => release.request()),
  'a scaled Deployment': (s) => s.kubectl('shop', 'scale', 'deployment', 'web', '--replicas=3'),
  'an edited Deployment': (s) => s.kubectl('shop', 'set', 'env', 'deployment', 'web', 'DEBUG=1'),
  'a deleted Deployment': (s) => s.kubectl('shop', 'delete', 'deployment', 'web'),
};

test.concurrent(
  'each kind of drift is repaired by one write',
  inScenario(async (s) => {
    const { release } = await deployed(s);
    const state = async () => [await workload(s), withoutWriteTag(await s.resource(NOTE))];
    const original = await state();
    for (const [name, drift] of Object.entries(DRIFTS)) {
      const writes = await s.writesDuring(async () => {
        await drift(s, release);
        await eventually(async () => expect(await state()).toEqual(original));
        await release.request();
        expect((await release.ready()).conditions.map(({ type }) => type)).toEqual(['Ready', 'Healthy']);
      });
      expect([name, ...writes]).toEqual([name, `PUT ${name.includes('Deployment') ? WEB : NOTE}`]);
    }
    const message = `${WEB} updated: Deployment/${s.name}-shop/web of ${WEB} was changed`;
    await eventually(async () =>
      expect(await release.events()).toContainEqual({ type: 'Normal', reason: 'Progressing', message }),
    );
  }),
);

test.concurrent(
  'under warn, each kind of drift is only reported',
  inScenario(async (s) => {
    const { release } = await deployed(s, { mode: 'warn' });
    const ofWeb = `Deployment/${s.name}-shop/web of ${WEB}`;
    const reports = [
      [`${NOTE} was changed`],
      [`${NOTE} was deleted`],
      [`${NOTE} was deleted`, `${ofWeb} was changed`],
      [`${NOTE} was deleted`, `${ofWeb} was changed`],
      [`${NOTE} was deleted`, `${ofWeb} was deleted`],
    ];
    const writes = await s.writesDuring(async () => {
      for (const drift of Object.values(DRIFTS)) {
        await drift(s, release);
        const drifted = expect.objectContaining({
          type: 'Drifted',
          status: 'True',
          message: reports.shift().join('\n'),
        });
        await eventually(async () => expect((await release.get()).status.conditions).toContainEqual(drifted));
      }
    });
    expect(writes).toEqual([]);
    await eventually(async () =>
      expect(await release.events()).toContainEqual({
        type: 'Warning',
        reason: 'DriftDetected',
        message: `${NOTE} was changed`,
      }),
    );

    await release.patch({ spec: { driftDetection: null } });
    expect((await release.ready()).conditions.map(({ type }) => type)).toEqual(['Ready', 'Healthy']);
    expect((await workload(s)).replicas).toBe(2);
  }),
);

test.concurrent(
  'an ignored field and a restart are left alone, and do not stand in the way of a commit',
  inScenario(async (s) => {
    const { source, release } = await deployed(s, {
      ignore: [{ paths: ['/spec/replicas'], target: { kind: 'Deployment' } }],
    });
    const writes = await s.writesDuring(async () => {
      await DRIFTS['a scaled Deployment'](s);
      await s.kubectl('shop', 'rollout', 'restart', 'deployment', 'web');
      await release.request();
      expect((await release.ready()).conditions.map(({ type }) => type)).toEqual(['Ready', 'Healthy']);
    });
    expect(writes).toEqual([]);
    expect((await workload(s)).replicas).toBe(3);

    await source.commit(shopFiles('web:2', 2, extender('note', "text: 'git'")));
    await release.ready();
    expect((await workload(s)).template.spec.containers[0].image).toBe('example.test/web:2');
  }),
);

test.concurrent(
  'the reply to the write of an application equals a read, so it can be the baseline',
  inScenario(async (s) => {
    const { radius, signal } = s.cluster;
    await s.putByHand(undefined, {});
    await s.putByHand('Applications.Core/environments/prod', {
      properties: { compute: { kind: 'kubernetes', namespace: s.name } },
    });
    const extensions = [{ kind: 'kubernetesMetadata', labels: { team: 'shop' }, annotations: {} }];
    for (const [namespace, apiVersion] of Object.entries(CORE_NAMESPACES)) {
      const address = { ...s.address(`${namespace}/applications/shop`), apiVersion };
      const environment = s.address(`${namespace}/environments/prod`).id;
      for (const more of [
        {},
        { tags: {} },
        { tags: { team: '' }, properties: { environment, extensions } },
      ]) {
        const body = { location: 'global', properties: { environment }, ...more };
        const written = await radius.put(address, body, await radius.get(address, signal), signal);
        expect(written).toEqual(await radius.get(address, signal));
      }
    }
  }),
);
