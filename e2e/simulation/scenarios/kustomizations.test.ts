import { expect, test } from '@jest/globals';
import { readyCondition } from '../../../api/release.ts';
import { RELEASES } from '../stand-ins/api-server.ts';
import { cache, container, Shop, tree } from './shop.ts';

// Each test plays kustomize-controller by hand. The end-to-end files `layout` and `appliers` have the real one.
const NAME = { namespace: 'flux-system', name: 'apps' };
const labelsOf = (name) => ({
  'kustomize.toolkit.fluxcd.io/namespace': NAME.namespace,
  'kustomize.toolkit.fluxcd.io/name': name,
});
const condition = (type, status, reason, message = '') => ({ type, status, reason, message });
const CONDITIONS = {
  ready: () => [condition('Ready', 'True', 'ReconciliationSucceeded')],
  applying: () => [condition('Ready', 'Unknown', 'Progressing')],
  checking: (revision) => [
    condition('Ready', 'Unknown', 'Progressing'),
    condition(
      'Healthy',
      'Unknown',
      'Progressing',
      `Running health checks for revision ${revision} with a timeout`,
    ),
  ],
  unhealthy: () => [condition('Ready', 'False', 'HealthCheckFailed')],
  failed: () => [condition('Ready', 'False', 'BuildFailed', "another tenant's secret")],
  waiting: () => [condition('Ready', 'False', 'DependencyNotReady')],
};

class AppliedShop extends Shop {
  events = [];

  async open(spec = {}, folders = { a: [cache('db'), container('web')] }) {
    await this.start(folders, Object.fromEntries(Object.keys(folders).map((name) => [name, {}])));
    this.world.listen(({ kind, text }) => {
      if (kind === 'published' && text.startsWith('{"type"')) this.events.push(JSON.parse(text));
    });
    this.kustomize('ready', 'r1', spec);
    const release = this.release('a');
    this.world.api.store(RELEASES, {
      ...release,
      metadata: { ...release.metadata, labels: labelsOf('apps') },
    });
  }

  kustomize(phase, revision, spec = {}, name = 'apps') {
    const metadata = { ...NAME, name };
    const before = this.world.api.get('kustomizations', metadata);
    this.world.api.store('kustomizations', {
      metadata,
      spec: {
        sourceRef: { kind: 'GitRepository', namespace: 'test', name: 'git' },
        interval: '1h',
        ...before?.spec,
        ...spec,
      },
      status: {
        conditions: CONDITIONS[phase](revision),
        lastAttemptedRevision: revision,
        lastAppliedRevision: phase === 'ready' ? revision : before?.status.lastAppliedRevision,
      },
    });
  }

  changeSource(change) {
    const source = this.world.api.get('gitrepositories', { namespace: 'test', name: 'git' });
    this.world.api.store('gitrepositories', { ...source, ...change(source) });
  }

  async after(seconds) {
    await this.untilIdle();
    await this.clock.pass(seconds * 1000);
    this.controller.wakeAll();
    await this.untilIdle();
  }

  get message() {
    return readyCondition(this.release('a')).message;
  }
}

test('retain in the commit that removes a resource keeps it, however slow the Kustomization is', async () => {
  await using shop = new AppliedShop();
  await shop.open();
  const before = shop.release('a').status;
  shop.commit(tree({ a: [container('web', '2')] }));
  await shop.after(60);
  shop.kustomize('applying', 'r2');
  shop.edit('a', { retain: ['*/*/db'] });
  await shop.untilIdle();
  expect([shop.newWrites(), shop.events, shop.release('a').status]).toEqual([[], [], before]);

  shop.kustomize('ready', 'r2');
  await shop.untilIdle();
  expect([shop.verdict('a'), shop.has(cache('db'))]).toEqual(['Ready', true]);
  expect(shop.release('a').status.history.map(({ revision }) => revision)).toEqual(['r2', 'r1']);
  shop.check();
});

test('a Kustomization that fails holds the release and is named once, until it is suspended', async () => {
  await using shop = new AppliedShop();
  await shop.open();
  shop.commit(tree({ a: [cache('db'), container('web', '2')] }));
  for (const phase of ['failed', 'applying', 'failed']) {
    shop.kustomize(phase, 'r2');
    await shop.untilIdle();
  }
  expect([shop.verdict('a'), shop.newWrites()]).toEqual(['DependencyNotReady', []]);
  expect(shop.message).toContain('the Kustomization flux-system/apps has failed to apply r2 (BuildFailed)');
  expect(shop.message).not.toContain('secret');
  expect(shop.events).toMatchObject([{ type: 'Normal' }]);

  shop.kustomize('failed', 'r2', { suspend: true });
  await shop.untilIdle();
  expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Ready', ['PUT web:2']]);
});

test('a Kustomization that never gets to the commit is named in the end, and a sibling then prunes', async () => {
  await using shop = new AppliedShop();
  await shop.open({}, { a: [container('web')], b: [cache('old'), cache('moved')] });
  shop.commit(tree({ a: [container('web'), cache('moved')], b: [] }));
  shop.kustomize('waiting', 'r1');
  await shop.after(60);
  expect(shop.newWrites()).toEqual([]);

  await shop.after(61);
  await shop.after(5);
  expect(shop.message).toContain('flux-system/apps has yet to apply r2 (it is at DependencyNotReady)');
  expect(shop.newWrites().filter((write) => write.startsWith('DELETE'))).toEqual(['DELETE old']);
});

test.each(['checking', 'unhealthy'])('a Kustomization that is %s has applied its revision', async (phase) => {
  await using shop = new AppliedShop();
  await shop.open({ wait: true });
  shop.commit(tree({ a: [cache('db'), container('web', '2')] }));
  await shop.untilIdle();
  // Otherwise the health check would pass on the last commit's verdict.
  expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Progressing', []]);

  shop.kustomize(phase, 'r2');
  await shop.untilIdle();
  expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Ready', ['PUT web:2']]);
});

test('a newer commit does not starve the one that is being checked, which deletes nothing', async () => {
  await using shop = new AppliedShop();
  await shop.open({ wait: true });
  shop.commit(tree({ a: [container('web', '2')] }));
  await shop.untilIdle();
  shop.commit(tree({ a: [cache('db'), container('web', '3')] }));
  shop.kustomize('checking', 'r2');
  await shop.after(600);
  expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Ready', ['PUT web:2']]);
  expect(shop.release('a').status.lastAppliedRevision).toBe('r2');

  shop.kustomize('checking', 'r3');
  await shop.untilIdle();
  expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Ready', ['PUT web:3']]);
});

test('a commit that lands while the Kustomization applies the last one again gives that one no second success', async () => {
  await using shop = new AppliedShop();
  await shop.open({ wait: true });
  shop.kustomize('applying', 'r1');
  shop.commit(tree({ a: [cache('db'), container('web', '2')] }));
  await shop.untilIdle();
  expect(shop.verdict('a')).toBe('Progressing');

  shop.kustomize('checking', 'r1');
  await shop.untilIdle();
  expect([shop.message, shop.events]).toEqual(['Applied revision: r1', []]);

  shop.kustomize('checking', 'r2');
  await shop.untilIdle();
  expect(shop.events.at(-1).message).toBe('Applied revision: r2');
});

test.each([
  ['has been forgotten in a restart', (shop) => shop.restart('crash'), {}],
  ['waits for an approval', () => undefined, { approvePlan: 'manual' }],
])(
  'if the revision under check %s, the release stalls so that the check ends',
  async (_name, upset, spec) => {
    await using shop = new AppliedShop();
    await shop.open({ wait: true });
    shop.commit(tree({ a: [cache('db'), container('web', '2')] }));
    await shop.untilIdle();
    shop.edit('a', spec);
    shop.commit(tree({ a: [cache('db'), container('web', '3')] }));
    upset(shop);
    shop.kustomize('checking', 'r2');
    await shop.untilIdle();
    expect([shop.verdict('a'), shop.newWrites()]).toEqual(['RevisionSuperseded', []]);
    expect(shop.events.filter(({ type }) => type === 'Warning')).toEqual([]);

    // The stall must be gone before the next check begins.
    shop.kustomize('unhealthy', 'r2');
    await shop.untilIdle();
    expect(shop.verdict('a')).toBe('Progressing');
    shop.edit('a', { approvePlan: 'auto' });
    shop.kustomize('checking', 'r3');
    await shop.untilIdle();
    expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Ready', ['PUT web:3']]);
  },
);

test("the source's Kustomization holds the release, unless it waits for one that waits for the release", async () => {
  await using shop = new AppliedShop();
  await shop.open({ wait: true });
  shop.kustomize('waiting', 'r1', { dependsOn: [{ name: 'apps' }] }, 'sources');
  shop.commit(tree({ a: [cache('db'), container('web', '2')] }));
  shop.changeSource(({ metadata }) => ({ metadata: { ...metadata, labels: labelsOf('sources') } }));
  shop.kustomize('ready', 'r2');
  await shop.untilIdle();
  expect(shop.newWrites()).toEqual([]);

  shop.kustomize('checking', 'r2');
  await shop.after(5);
  expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Ready', ['PUT web:2']]);
});

test.each([
  ['the same branch holds', 'ssh://git@example.com/Shop', { name: 'refs/heads/main' }, []],
  ['another branch does not hold', 'https://example.com/shop.git', { branch: 'next' }, ['PUT web:2']],
  ['another repository does not hold', 'https://example.com/fleet', { branch: 'main' }, ['PUT web:2']],
])('a Kustomization with its own source of %s the release', async (_name, url, ref, writes) => {
  await using shop = new AppliedShop();
  await shop.open({ sourceRef: { kind: 'GitRepository', name: 'own' } });
  shop.world.api.store('gitrepositories', {
    metadata: { ...NAME, name: 'own' },
    spec: { url, ref },
    status: { artifact: { revision: 'r1' } },
  });
  shop.commit(tree({ a: [cache('db'), container('web', '2')] }));
  shop.changeSource(() => ({ spec: { url: 'https://example.com/shop.git', ref: { branch: 'main' } } }));
  await shop.untilIdle();
  expect(shop.newWrites()).toEqual(writes);
});

test.each([
  ['has not been fetched', { observedGeneration: 1 }, {}, []],
  [
    'has stalled',
    { observedGeneration: 2, conditions: [condition('Stalled', 'True', 'URLInvalid')] },
    {},
    [],
  ],
  ['is suspended', { observedGeneration: 1 }, { suspend: true }, ['PUT web:2']],
])('a source whose new spec %s', async (_name, more, spec, writes) => {
  await using shop = new AppliedShop();
  await shop.open({ suspend: true });
  shop.commit(tree({ a: [cache('db'), container('web', '2')] }));
  shop.changeSource(({ metadata, status }) => ({
    metadata: { ...metadata, generation: 2 },
    spec,
    status: { ...status, ...more },
  }));
  await shop.untilIdle();
  expect(shop.newWrites()).toEqual(writes);

  // The new spec has the same content, so only the source's generation tells that it has caught up.
  shop.changeSource(({ status: { artifact } }) => ({ status: { artifact, observedGeneration: 2 } }));
  await shop.untilIdle();
  expect([...writes, ...shop.newWrites()]).toEqual(['PUT web:2']);
});

test('an artifact that vanishes is reported only if it stays away', async () => {
  await using shop = new AppliedShop();
  await shop.open();
  const before = shop.release('a').status;
  shop.changeSource(() => ({ status: {} }));
  await shop.after(1);
  await shop.after(110);
  expect([shop.release('a').status, shop.events]).toEqual([before, []]);

  await shop.after(10);
  expect(shop.verdict('a')).toBe('ArtifactFailed');
});

test('a recovery is told although progress and changes have come between', async () => {
  await using shop = new AppliedShop();
  await shop.open({ wait: true });
  shop.commit({ 'a/main': { resources: [], isBroken: true } });
  shop.kustomize('checking', 'r2');
  await shop.untilIdle();
  expect(shop.release('a').status.incident).toMatchObject({ reason: 'BuildFailed' });

  shop.kustomize('unhealthy', 'r2');
  shop.commit(tree({ a: [cache('db'), container('web', '2')] }));
  await shop.untilIdle();
  shop.restart('crash');
  shop.kustomize('checking', 'r3');
  await shop.untilIdle();
  expect(shop.events.slice(-2).map(({ message }) => message)).toEqual([
    'Recovered from BuildFailed',
    'Applied revision: r3',
  ]);
  expect(shop.release('a').status.incident).toBeUndefined();
});
