import { gunzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { SECRET } from '../../../pkg/kube/objects.ts';
import { createAlert, patchFluxCrds, receivedAlerts } from '../../harness/alerts.ts';
import { deployment, environmentFiles, extender, shopFiles } from '../../harness/bicep.ts';
import { eventually } from '../../harness/eventually.ts';
import { queueType } from '../../harness/queue-type.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();

const images = async (s) => (await s.readyPods('shop')).map(({ spec }) => spec.containers[0].image);

test(
  'with rollback, a bad image is replaced by the old one, an alert says so, and a new commit moves on',
  inScenario(async (s) => {
    await using _patch = await patchFluxCrds(s);
    await createAlert(s, 'RadiusRelease');
    const source = await s.git('all', { ...environmentFiles(s.name), ...shopFiles('web:1') });
    const release = await s.release('shop', {
      sourceRef: source.ref,
      remediation: { retries: 1, rollback: true },
    });
    const good = (await release.ready()).lastAppliedRevision;

    const bad = await source.commit(shopFiles('does-not-exist:2', 1, extender('added')));
    const status = await release.reaches('RetriesExceeded');
    expect(status).toMatchObject({
      isStalled: true,
      lastAppliedRevision: good,
      lastAttemptedRevision: bad,
      history: [{ version: 1, revision: good }],
    });
    expect(status.message).toContain(`gave up after 2 attempts and rolled back to version 1 (${good})`);
    expect((await s.resource('Applications.Core/containers/web')).properties.container.image).toBe(
      'example.test/web:1',
    );
    await eventually(async () => expect(await images(s)).toEqual(['example.test/web:1']));
    await eventually(async () => {
      const alert = {
        severity: 'error',
        reason: 'RetriesExceeded',
        message: expect.stringContaining('rolled back to version 1'),
      };
      expect(await receivedAlerts(s)).toContainEqual(expect.objectContaining(alert));
    });
    expect(await s.resource('Applications.Core/extenders/added')).toBeDefined();

    await source.commit(shopFiles('web:3'));
    expect(await release.ready()).toMatchObject({ history: [{ version: 2 }, { version: 1 }] });
    expect(await images(s)).toEqual(['example.test/web:3']);
    expect(await s.resource('Applications.Core/extenders/added')).toBeUndefined();
  }),
);

test.concurrent(
  'without rollback, a release stalls when its retries are used up, and a request starts them again',
  inScenario(async (s) => {
    const { type, files } = await queueType(s, []);
    const queue = `resource queue '${type}' = { name: 'queue', properties: { environment: environment } }`;
    const broken = { ...files, ...deployment('app', 'extension queues', queue) };
    const source = await s.git('all', { ...environmentFiles(s.name), ...broken });
    const release = await s.release('shop', { sourceRef: source.ref, remediation: {} });
    expect((await release.reaches('RetriesExceeded')).message).toMatch(
      /^gave up after 1 attempt: .*RecipeNotFoundFailure/s,
    );
    expect(
      await s.writesDuring(() => release.request().then(() => release.reaches('RetriesExceeded'))),
    ).not.toEqual([]);

    // Radius cannot delete a resource of a user-defined type that never had a recipe.
    await source.commit({ 'app.bicepparam': null });
    expect((await release.ready()).inventory.entries).toHaveLength(2);
    await eventually(async () => {
      expect(await release.events()).toContainEqual({
        type: 'Warning',
        reason: 'Progressing',
        message: expect.stringContaining('never had a recipe'),
      });
    });
  }),
);

test.concurrent(
  'rollbackTo holds a version without its source, prunes nothing, and keeps no value from a Secret',
  inScenario(async (s) => {
    const files = (text, ...more) =>
      deployment(
        'app',
        'param size string\nparam token string',
        extender('note', `text: '${text} \${size} \${token}'`),
        ...more,
      );
    const text = async () => (await s.resource('Applications.Core/extenders/note')).properties.text;
    await s.setData('Secret', 'values', { token: 'marker-old' });
    await s.setData('ConfigMap', 'values', { size: 'small' });
    const source = await s.git('all', { ...environmentFiles(s.name), ...files('one') });
    const parametersFrom = ['Secret', 'ConfigMap'].map((kind) => ({ kind, name: 'values' }));
    const release = await s.release('shop', { sourceRef: source.ref, parametersFrom });
    const first = (await release.ready()).lastAppliedRevision;

    await release.patch({ spec: { suspend: true } });
    await s.setData('Secret', 'values', { token: 'marker-new' });
    await s.setData('ConfigMap', 'values', { size: 'large' });
    await source.commit(files('two', extender('added')));
    await release.patch({ spec: { suspend: false } });
    expect((await release.ready()).history.map(({ version }) => version)).toEqual([2, 1]);

    await release.patch({ spec: { rollbackTo: 7 } });
    expect((await release.reaches('VersionNotFound')).message).toContain('it has: 2, 1');
    await source.delete();
    await release.patch({ spec: { rollbackTo: 1 } });
    expect(await release.ready()).toMatchObject({
      lastAppliedRevision: first,
      message: expect.stringContaining('held at version 1'),
    });
    expect(await text()).toBe('one small marker-new');
    expect(await s.resource('Applications.Core/extenders/added')).toBeDefined();

    const { items } = await cluster.kube.list(
      SECRET,
      { namespace: s.name, fieldSelector: 'type=radius.contrib.fluxcd.io/history' },
      cluster.signal,
    );
    const snapshots = items.map(({ data }) => gunzipSync(Buffer.from(data.snapshot, 'base64')).toString());
    expect(snapshots.map((snapshot) => JSON.parse(snapshot).format)).toEqual([1, 1]);
    for (const marker of ['marker', btoa('marker')]) expect(snapshots.join()).not.toContain(marker);

    await source.fetch();
    await release.patch({ spec: { rollbackTo: null } });
    await release.ready();
    expect(await text()).toBe('two large marker-new');
  }),
);

test.concurrent(
  'with approvePlan, nothing is written or deleted until that very plan is approved',
  inScenario(async (s) => {
    const source = await s.git('all', {
      ...environmentFiles(s.name),
      ...deployment('app', extender('db'), extender('note')),
    });
    const release = await s.release('shop', { sourceRef: source.ref });
    await release.ready();
    const held = async (change) => {
      let plan;
      const writes = await s.writesDuring(async () => {
        await change();
        plan = (await release.reaches('ApprovalRequired')).pendingPlan;
      });
      expect(writes).toEqual([]);
      return plan;
    };
    const approve = (plan) => release.patch({ spec: { approvePlan: plan.id } });

    await release.patch({ spec: { approvePlan: 'manual' } });
    await release.ready();
    const first = await held(() => source.commit(deployment('app', extender('note', 'size: 1'))));
    expect(first.summary).toBe(
      'delete Applications.Core/extenders/db\nupdate Applications.Core/extenders/note',
    );
    expect(await held(() => release.request())).toEqual(first);

    const second = await held(() => source.commit(deployment('app', extender('note', 'size: 2'))));
    expect(second.id).not.toBe(first.id);
    expect(await held(() => approve(first))).toEqual(second);
    expect(await s.writesDuring(() => approve(second).then(() => release.ready()))).toEqual([
      'PUT Applications.Core/extenders/note',
      'DELETE Applications.Core/extenders/db',
    ]);
    expect((await release.ready()).pendingPlan).toBeUndefined();

    const repair = await held(() =>
      s.deleteByHand('Applications.Core/extenders/note').then(() => release.request()),
    );
    expect(repair.summary).toBe('create Applications.Core/extenders/note');
  }),
);
