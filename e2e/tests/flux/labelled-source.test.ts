import { expect, test } from '@jest/globals';
import { SOURCE_KINDS } from '../../../pkg/flux/sources.ts';
import { EVENT } from '../../../pkg/kube/objects.ts';
import { createAlert, receivedAlerts } from '../../harness/alerts.ts';
import { deployment, environmentFiles, extender } from '../../harness/bicep.ts';
import { eventually } from '../../harness/eventually.ts';
import { TestRelease } from '../../harness/release.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();

const NOTE = 'Applications.Core/extenders/note';
const note = (text, path = 'app') => deployment(path, extender('note', `text: '${text}'`));
const prefixed = (values) =>
  Object.fromEntries(
    Object.entries(values).map(([key, value]) => [`radius.contrib.fluxcd.io/${key}`, value]),
  );

const patch = (source, body) =>
  cluster.kube.patch(SOURCE_KINDS[source.ref.kind], source.place, { type: 'merge', body }, cluster.signal);
const label = (source, labels) => patch(source, { metadata: { labels: prefixed(labels) } });
const specBecomes = (release, check) => eventually(async () => check(expect((await release.get()).spec)));

async function labelled(s, source, labels = {}) {
  await label(source, { release: 'enabled', group: s.name, ...labels });
  const release = new TestRelease(cluster, s.name, source.ref.name);
  await eventually(() => release.get());
  return release;
}

test.concurrent(
  'a labelled source deploys, pauses while it is suspended, and catches up when it is resumed',
  inScenario(async (s) => {
    const source = await s.git('shop', { ...environmentFiles(s.name), ...note('one') });
    const release = await labelled(s, source);
    await release.ready();
    expect((await release.get()).spec).toEqual({
      sourceRef: source.ref,
      group: s.name,
      interval: '10m',
      prune: false,
      deletionPolicy: 'Orphan',
    });

    await patch(source, { spec: { suspend: true } });
    await specBecomes(release, (spec) => spec.toMatchObject({ suspend: true }));
    await source.push(note('two'));
    await patch(source, { spec: { suspend: false } });
    await eventually(async () => expect((await s.resource(NOTE)).properties.text).toBe('two'));

    // A person's own suspension outlasts the source's.
    await release.patch({ spec: { suspend: true } });
    await patch(source, { spec: { suspend: true } });
    await patch(source, {
      spec: { suspend: false },
      metadata: { labels: prefixed({ environment: 'prod' }) },
    });
    await specBecomes(release, (spec) => spec.toMatchObject({ environment: 'prod', suspend: true }));
  }),
);

test.concurrent(
  'losing a label, or deleting the source, deletes nothing',
  inScenario(async (s) => {
    await s.release('platform', { sourceRef: (await s.git('platform', environmentFiles(s.name))).ref });
    const { 'apps/prod/app.bicep': template, ...parameters } = note('one', 'apps/prod/app');
    const source = await s.git('shop', {
      ...parameters,
      'apps/prod/app.bicep': '',
      'broken.bicepparam': '(',
    });
    await patch(source, { metadata: { annotations: prefixed({ path: 'apps/prod' }) } });
    const release = await labelled(s, source, { prune: 'true', templates: 'templates', environment: 'prod' });
    await release.reaches('ArtifactFailed');
    await s.oci('templates', { 'app.bicep': template });
    await specBecomes(release, (spec) =>
      spec.toMatchObject({ templateSources: [{ kind: 'OCIRepository' }] }),
    );
    await release.ready();
    const { spec: before } = await release.get();

    await patch(source, {
      metadata: {
        annotations: prefixed({ path: null }),
        labels: prefixed({ templates: null, environment: null, group: null }),
      },
    });
    await source.fetch();
    await release.request();
    await release.ready();
    expect((await release.get()).spec).toEqual(before);

    await label(source, { release: null, prune: null });
    await specBecomes(release, (spec) => spec.toMatchObject({ suspend: true }));
    await label(source, { release: 'enabled' });
    await specBecomes(release, (spec) => spec.toEqual({ ...before, prune: false }));
    await label(source, { prune: 'true' });
    await specBecomes(release, (spec) => spec.toEqual(before));

    await source.delete();
    await release.gone();
    expect((await s.writes()).filter((write) => write.startsWith('DELETE'))).toEqual([]);
    expect((await s.resource(NOTE)).properties.text).toBe('one');
  }),
);

test.concurrent(
  'a hand-written release of that name is untouched, and the source is told',
  inScenario(async (s) => {
    const source = await s.git('shop', environmentFiles(s.name));
    const release = await s.release('shop', { sourceRef: source.ref });
    await release.ready();
    await label(source, { release: 'enabled', path: 'elsewhere' });
    await eventually(async () => {
      const { items } = await cluster.kube.list(
        EVENT,
        { namespace: s.name, fieldSelector: 'reason=LabelsIgnored' },
        cluster.signal,
      );
      expect(items).toMatchObject([
        { type: 'Warning', involvedObject: { kind: 'GitRepository', name: 'shop' } },
      ]);
    });
    const { metadata } = await release.get();
    expect(metadata.generation).toBe(1);
    expect(metadata.ownerReferences).toBeUndefined();
  }),
);

test(
  "an Alert on a labelled source hears of its release's success and failure, with Flux's CRDs as they come",
  inScenario(async (s) => {
    await createAlert(s, 'GitRepository');
    const source = await s.git('shop', environmentFiles(s.name));
    await patch(source, { metadata: { annotations: { 'event.toolkit.fluxcd.io/team': 'checkout' } } });
    const release = await labelled(s, source);
    const { lastAppliedRevision } = await release.ready();
    const broken = await source.commit({ 'env.bicep': 'resource' });

    await eventually(async () => {
      const alerts = (await receivedAlerts(s)).map(({ involvedObject, severity, reason, metadata }) => [
        `${involvedObject.kind} ${severity} ${reason} ${metadata.team}`,
        metadata.revision,
      ]);
      expect(alerts.sort()).toEqual([
        ['GitRepository error BuildFailed checkout', broken],
        ['GitRepository info Progressing checkout', lastAppliedRevision],
        ['GitRepository info ReconciliationSucceeded checkout', lastAppliedRevision],
      ]);
    });
  }),
);

test.concurrent(
  'reconciling a source reconciles the releases that use it, even at the same revision',
  inScenario(async (s) => {
    const source = await s.git('shop', { ...environmentFiles(s.name), ...note('one') });
    const { lastAppliedRevision } = await (await s.release('other-name', { sourceRef: source.ref })).ready();
    const address = s.address(NOTE);
    await cluster.radius.delete(address, await cluster.radius.get(address, cluster.signal), cluster.signal);

    expect(await source.fetch()).toBe(lastAppliedRevision);
    await eventually(async () => expect(await s.resource(NOTE)).toBeDefined());
  }),
);

test.concurrent(
  "a release warns when Radius's own controller would deploy its source too",
  inScenario(async (s) => {
    const source = await s.git('shop', {
      ...environmentFiles(s.name),
      'radius-gitops-config.yaml': 'config: []\n',
    });
    const release = await s.release('shop', { sourceRef: source.ref });
    const message = expect.stringContaining("Radius's own controller deploys it too");
    expect((await release.ready()).warnings).toEqual([message]);
    await eventually(async () =>
      expect(await release.events()).toContainEqual({ type: 'Warning', reason: 'BuildWarning', message }),
    );
  }),
);
