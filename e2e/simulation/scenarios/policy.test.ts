import { describe, expect, test } from '@jest/globals';
import { APPROVED_PLAN, FREEZE_OVERRIDE } from '../../../api/names.ts';
import { FORCE_ANNOTATION, RECONCILE_ANNOTATION } from '../../../pkg/flux/sources.ts';
import { readyOf } from '../model/declared.ts';
import { RELEASES } from '../stand-ins/api-server.ts';
import { API_VERSION, TYPES } from '../stand-ins/repository.ts';
import { cache, container, environment, Shop, tree, vault } from './shop.ts';

const CONTAINERS = ['Applications.Core/containers/*'];
const NO_LATEST = {
  match: CONTAINERS,
  expression: "!resource.properties.container.image.endsWith(':latest')",
  message: 'Pin the image.',
};
const HOUR_MS = 3_600_000;
const frozenFor = (ms) => ({
  freezes: [{ from: new Date(Date.now() - 1000).toISOString(), to: new Date(Date.now() + ms).toISOString() }],
});
const messageOf = (shop, name = 'a') => readyOf(shop.release(name)).message;

async function commit(shop, folders) {
  shop.commit(tree(folders));
  await shop.untilIdle();
}

/** The model knows only the policies of random histories, so these scenarios check their own results. */
async function shopWith(policy, folders, spec = {}) {
  const shop = new Shop();
  await shop.start(folders, { a: spec });
  shop.setPolicy(policy);
  await shop.untilIdle();
  return shop;
}

describe('a validation', () => {
  test('stalls its file before any write, and no other file', async () => {
    await using shop = await shopWith({ validations: [NO_LATEST] }, { a: [container('web')] });
    shop.commit({
      'a/main': { resources: [cache('db'), container('web', 'latest')] },
      'a/other': { resources: [vault('keys')] },
    });
    await shop.untilIdle();
    expect(shop.verdict('a')).toBe('PolicyViolation');
    expect(messageOf(shop)).toMatch(
      /^a\/main\.bicep.*containers\/web breaks the policy rules: Pin the image\.$/,
    );
    expect(shop.newWrites()).toEqual(['PUT keys:1']);
    expect(shop.release('a').status.violatedPolicies).toEqual(['rules']);

    await commit(shop, { a: [container('web', '3')] });
    expect(shop.verdict('a')).toBe('Ready');
    expect(shop.release('a').status.violatedPolicies).toBeUndefined();
  });

  test('that is new finds what already runs, deletes nothing, and leaves no trace when it goes', async () => {
    await using shop = await shopWith({ validations: [NO_LATEST] }, { a: [container('web', 'latest')] });
    expect(shop.verdict('a')).toBe('PolicyViolation');
    shop.setPolicy(undefined);
    await shop.untilIdle();
    expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Ready', []]);
  });

  test('that only warns lets the write through', async () => {
    await using shop = await shopWith({ validations: [{ ...NO_LATEST, action: 'Warn' }] }, { a: [] });
    await commit(shop, { a: [container('web', 'latest')] });
    expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Ready', ['PUT web:latest']]);
    expect(shop.release('a').status.warnings).toEqual([expect.stringContaining('breaks the policy rules')]);
    expect(shop.release('a').status.violatedPolicies).toEqual(['rules']);
  });

  test.each([
    ['db.example', 'Ready', ['PUT db:1', 'PUT web:1']],
    ['other.example', 'PolicyViolation', ['PUT db:1']],
  ])(
    'of a value that an earlier write gives is checked before its own: %s',
    async (host, verdict, writes) => {
      const expression = `resource.properties.container.env.HOST.value == '${host}'`;
      await using shop = await shopWith({ validations: [{ match: CONTAINERS, expression }] }, { a: [] });
      await commit(shop, { a: [cache('db'), container('web', '1', { uses: 'db' })] });
      expect([shop.verdict('a'), shop.newWrites()]).toEqual([verdict, writes]);
    },
  );

  test.each(['resource', 'oldResource'])('cannot read a secure value of %s', async (variable) => {
    const validations = [{ expression: `${variable}.properties.compute.namespace.startsWith('hunter')` }];
    await using shop = await shopWith({ validations }, { a: [environment('env', '1', { hasSecret: true })] });
    expect(messageOf(shop)).toContain('since the rule reads a secure value');
  });

  test('sees the old resource and the release', async () => {
    const expression = `release.name == 'a' && release.namespace == 'test' && release.group == 'shop' &&
      (oldResource == null || oldResource.tags == resource.tags &&
        resource.properties.container.image >= oldResource.properties.container.image)`;
    await using shop = await shopWith({ validations: [{ expression }] }, { a: [container('web', '3')] });
    await commit(shop, { a: [container('web', '4'), container('api')] });
    expect(messageOf(shop)).toBe('Applied revision: r2');
    await commit(shop, { a: [container('web', '1'), container('api')] });
    expect(shop.verdict('a')).toBe('PolicyViolation');
  });

  test('denies if its expression fails', async () => {
    await using shop = await shopWith(
      { validations: [{ expression: "resource.tags.team != ''" }] },
      { a: [] },
    );
    await commit(shop, { a: [vault('keys')] });
    expect(messageOf(shop)).toContain('its expression fails (No such key: team)');
    expect(shop.newWrites()).toEqual([]);
  });

  test('that does not compile holds the writes that it would have judged, and only those', async () => {
    const validations = [{ match: CONTAINERS, expression: 'resource.(' }];
    await using shop = await shopWith({ validations }, { a: [container('web')] });
    await commit(shop, { a: [container('web'), vault('keys')] });
    expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Ready', ['PUT keys:1']]);
    await commit(shop, { a: [container('web', '3'), vault('keys')] });
    expect([shop.verdict('a'), shop.newWrites()]).toEqual(['PolicyViolation', []]);
    expect(messageOf(shop)).toContain('spec.validations[0] of the policy rules does not compile');
  });

  test('holds for a rollback too', async () => {
    await using shop = await shopWith(undefined, { a: [container('web', 'latest')] });
    await commit(shop, { a: [container('web', '3')] });
    shop.newWrites();
    shop.setPolicy({ validations: [NO_LATEST] });
    shop.edit('a', { rollbackTo: 1 });
    await shop.untilIdle();
    expect([shop.verdict('a'), shop.newWrites()]).toEqual(['PolicyViolation', []]);
  });

  describe("of a file that Radius's engine deploys", () => {
    const stalls = async (expression, file) => {
      await using shop = await shopWith({ validations: [{ match: CONTAINERS, expression }] }, { a: [] });
      shop.edit('a', { engine: 'Radius' });
      shop.commit({ 'a/main': file });
      await shop.untilIdle();
      expect([shop.verdict('a'), shop.newWrites()]).toEqual(['PolicyViolation', []]);
      return messageOf(shop);
    };

    test('denies what breaks it', async () => {
      expect(await stalls(NO_LATEST.expression, { resources: [container('web', 'latest')] })).toContain(
        'breaks',
      );
    });

    test('denies what only the engine will know', async () => {
      const resources = [cache('db'), container('web', '1', { uses: 'db' })];
      const message = await stalls("resource.properties.container.env.HOST.value != ''", { resources });
      expect(message).toContain("what only Radius's engine will know");
    });

    test('denies a module that cannot be read', async () => {
      const properties = { templateLink: { uri: 'https://templates.invalid/a.json' } };
      const m = { type: 'Microsoft.Resources/deployments', name: 'm', properties };
      const message = await stalls(NO_LATEST.expression, { resources: [], more: { resources: { m } } });
      expect(message).toContain('the module cannot be shown to meet');
    });

    test('denies a container whose name is not known yet', async () => {
      const name = "[reference('db').properties.status.host]";
      const properties = { name, properties: { container: { image: 'web:latest' } } };
      const late = {
        import: 'radius',
        type: `${TYPES.container}@${API_VERSION}`,
        properties,
        dependsOn: ['db'],
      };
      const message = await stalls(NO_LATEST.expression, {
        resources: [cache('db')],
        more: { resources: { late } },
      });
      expect(message).toContain('Applications.Core/containers/* breaks');
    });
  });
});

describe('a policy selects', () => {
  test.each([
    [{ groups: ['*-prod'] }, 'Ready'],
    [{ groups: ['*-prod', 'SH*'] }, 'PolicyViolation'],
    [{ namespaceSelector: { matchLabels: { tier: 'prod' } } }, 'Ready'],
    [
      { namespaceSelector: { matchExpressions: [{ key: 'tier', operator: 'DoesNotExist' }] } },
      'PolicyViolation',
    ],
  ])('by %j', async (selection, verdict) => {
    const policy = { ...selection, validations: [NO_LATEST] };
    await using shop = await shopWith(policy, { a: [container('web', 'latest')] });
    expect(shop.verdict('a')).toBe(verdict);
  });

  test('a namespace as soon as it gets the label', async () => {
    const policy = { namespaceSelector: { matchLabels: { tier: 'prod' } }, validations: [NO_LATEST] };
    await using shop = await shopWith(policy, { a: [container('web', 'latest')] });
    shop.world.api.store('namespaces', { metadata: { name: 'test', labels: { tier: 'prod' } } });
    await shop.untilIdle();
    expect(shop.verdict('a')).toBe('PolicyViolation');
  });
});

describe('retain', () => {
  const policy = { retain: ['Applications.Datastores/*/*'] };

  test.each([
    ['it leaves the source', (shop) => shop.commit(tree({ a: [] }))],
    ['its release is deleted', (shop) => shop.delete('a')],
  ])('keeps a database when %s', async (_, remove) => {
    const spec = { retain: [], deletionPolicy: 'Delete' };
    await using shop = await shopWith(policy, { a: [cache('db'), vault('keys')] }, spec);
    remove(shop);
    await shop.untilIdle();
    expect(shop.newWrites()).toEqual(['DELETE keys']);
  });

  test('holds from the moment that the policy is made', async () => {
    await using shop = await shopWith(undefined, { a: [cache('db'), container('web', '1', { uses: 'db' })] });
    shop.commit(tree({ a: [] }));
    await shop.reach('DELETE', 'web');
    shop.setPolicy(policy);
    await shop.untilIdle();
    expect([shop.verdict('a'), shop.has(cache('db'))]).toEqual(['Ready', true]);
  });
});

describe('requireApproval', () => {
  const deletes = { requireApproval: [{ actions: ['Delete'], match: ['Applications.Datastores'] }] };

  test('holds a delete while later updates, other deletes and the history go on', async () => {
    await using shop = await shopWith(deletes, { a: [cache('db'), vault('keys'), container('web')] });
    await commit(shop, { a: [container('web')] });
    expect([shop.verdict('a'), shop.newWrites()]).toEqual(['ApprovalRequired', ['DELETE keys']]);
    expect(messageOf(shop)).toMatch(/the policy rules asks for it\ndelete .*\/db$/);

    await commit(shop, { a: [container('web', '3')] });
    expect([shop.verdict('a'), shop.newWrites()]).toEqual(['ApprovalRequired', ['PUT web:3']]);
    const { history, pendingPlan } = shop.release('a').status;
    expect(history).toHaveLength(3);

    shop.requestReconcile('a');
    await shop.untilIdle();
    expect(shop.release('a').status.pendingPlan).toEqual(pendingPlan);
    shop.approve('a');
    await shop.untilIdle();
    expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Ready', ['DELETE db']]);
    expect(shop.release('a').status.pendingPlan).toBeUndefined();
  });

  test('holds the deletes of a deleted release', async () => {
    await using shop = await shopWith(deletes, { a: [cache('db')] });
    shop.delete('a');
    await shop.untilIdle();
    expect([shop.verdict('a'), shop.newWrites()]).toEqual(['ApprovalRequired', []]);
    shop.approve('a');
    await shop.untilIdle();
    expect([shop.world.release('a'), shop.newWrites()]).toEqual([undefined, ['DELETE db']]);
  });

  test('holds an update and what depends on it, and one approval covers the deletes too', async () => {
    const policy = {
      requireApproval: [{ actions: ['Update', 'Delete'], match: ['Applications.Datastores'] }],
    };
    const web = (version) => container('web', version, { uses: 'db' });
    await using shop = await shopWith(policy, { a: [cache('db'), cache('old'), web('1')] });
    await commit(shop, { a: [cache('db', '2'), cache('new'), web('3')] });
    expect([shop.verdict('a'), shop.newWrites()]).toEqual(['ApprovalRequired', ['PUT new:1']]);
    shop.approve('a');
    await shop.untilIdle();
    expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Ready', ['PUT db:2', 'PUT web:3', 'DELETE old']]);
  });
});

describe('during a freeze', () => {
  async function frozenShop(folders, spec) {
    const shop = await shopWith(undefined, folders, spec);
    shop.setPolicy(frozenFor(HOUR_MS));
    await shop.untilIdle();
    expect(shop.verdict('a')).toBe('Ready');
    return shop;
  }

  test('a commit waits, drift goes back to the running version, and the commit goes out at the thaw', async () => {
    await using shop = await frozenShop({ a: [container('web'), container('old')] });
    await commit(shop, { a: [container('web', '3'), vault('keys')] });
    const { until } = shop.release('a').status.freeze;
    expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Frozen', []]);
    expect(messageOf(shop)).toContain(`frozen by the policy rules until ${until}`);

    for (const name of ['web', 'old']) {
      shop.world.deployments.delete(shop.workload(name));
      await shop.untilIdle();
      expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Frozen', [`PUT ${name}:1`]]);
    }
    expect(shop.release('a').status.history).toHaveLength(1);

    await shop.clock.pass(Date.parse(until) - Date.now());
    shop.controller.wakeAll();
    await shop.untilIdle();
    expect(shop.newWrites().sort()).toEqual(['DELETE old', 'PUT keys:1', 'PUT web:3']);
    expect([shop.verdict('a'), shop.release('a').status.freeze]).toEqual(['Ready', undefined]);
  });

  test('drift is repaired with no commit waiting, and behind a broken one', async () => {
    await using shop = await frozenShop({ a: [cache('db'), container('web', '1', { uses: 'db' })] });
    shop.deleteByHand(cache('db'));
    shop.controller.wakeAll();
    await shop.untilIdle();
    expect([shop.verdict('a'), shop.newWrites()[0]]).toEqual(['Ready', 'PUT db:1']);

    shop.commit({ 'a/main': { resources: [], isBroken: true } });
    await shop.untilIdle();
    shop.world.deployments.delete(shop.workload('web'));
    await shop.untilIdle();
    expect([shop.verdict('a'), shop.newWrites()]).toEqual(['BuildFailed', ['PUT web:1']]);
  });

  test('a commit that only removes is not yet the running version', async () => {
    await using shop = await frozenShop({ a: [container('web'), vault('keys')] });
    await commit(shop, { a: [container('web')] });
    expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Frozen', []]);
    expect(shop.release('a').status.history).toHaveLength(1);
  });

  test('a repair does not take back what another release has taken over, though that has dropped it since', async () => {
    await using shop = new Shop();
    await shop.start({ a: [vault('moved'), container('web')], b: [cache('db')] }, { a: {}, b: {} });
    const failing = [container('web', 'crashing')];
    await commit(shop, { a: failing, b: [cache('db'), vault('moved')] });
    expect([shop.verdict('b'), shop.release('a').status.history.length]).toEqual(['Ready', 1]);
    shop.newWrites();

    shop.setPolicy(frozenFor(HOUR_MS));
    await commit(shop, { a: failing, b: [cache('db')] });
    expect([shop.verdict('b'), [...new Set(shop.newWrites())]]).toEqual(['Frozen', ['PUT web:1']]);
  });

  test('a repair that needs an approval asks for it ahead of the commit that waits', async () => {
    await using shop = await frozenShop({ a: [container('web')] });
    shop.edit('a', { approvePlan: 'manual' });
    await commit(shop, { a: [container('web', '2'), vault('keys')] });
    shop.world.deployments.delete(shop.workload('web'));
    await shop.untilIdle();
    const { id, summary } = shop.release('a').status.pendingPlan;
    expect([summary, shop.newWrites()]).toEqual(['redeploy Applications.Core/containers/web', []]);
    expect(messageOf(shop)).toContain(`${id} waits for approval`);

    shop.approve('a');
    await shop.untilIdle();
    expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Frozen', ['PUT web:1']]);
    expect(shop.release('a').status.pendingPlan.summary).toContain('keys');
  });

  test('a changed Secret and a changed recipe wait too', async () => {
    await using shop = await frozenShop({ a: [cache('db'), vault('keys', '1', { hasSecret: true })] });
    shop.rotateSecret();
    shop.putByHand(environment('env', '2'));
    await shop.untilIdle();
    shop.controller.wakeAll();
    await shop.untilIdle();
    expect(shop.verdict('a')).toBe('Frozen');
    expect(shop.transcript.writes.filter(({ release }) => release === 'a')).toHaveLength(2);
  });

  test('a repair that waits behind a changed Secret names the override, which lets it go out', async () => {
    const web = container('web', '1', { uses: 'db' });
    await using shop = await frozenShop({ a: [cache('db', '1', { hasSecret: true }), web] });
    shop.rotateSecret();
    shop.deleteByHand(web);
    await shop.clock.pass(HOUR_MS / 10);
    expect([shop.verdict('a'), shop.has(web)]).toEqual(['HealthCheckFailed', false]);
    expect(messageOf(shop)).toContain('--override-freeze');
    await override(shop);
    expect([shop.verdict('a'), shop.has(web)]).toEqual(['Ready', true]);
  });

  test('a forced redeploy waits, and does not stop repairs', async () => {
    await using shop = await frozenShop({ a: [container('web'), vault('keys')] });
    await annotate(shop, { [FORCE_ANNOTATION]: 'now', [RECONCILE_ANNOTATION]: 'now' });
    expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Frozen', []]);
    shop.world.deployments.delete(shop.workload('web'));
    await shop.untilIdle();
    expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Frozen', ['PUT web:1']]);
  });

  test('a rollback works', async () => {
    await using shop = await shopWith(undefined, { a: [container('web')] });
    await commit(shop, { a: [container('web', '3')] });
    shop.newWrites();
    shop.setPolicy(frozenFor(HOUR_MS));
    shop.edit('a', { rollbackTo: 1 });
    await shop.untilIdle();
    expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Ready', ['PUT web:1']]);
    shop.edit('a', { rollbackTo: undefined });
    await shop.untilIdle();
    expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Frozen', []]);
  });

  const override = (shop) => annotate(shop, { [FREEZE_OVERRIDE]: shop.release('a').status.freeze.id });

  function setAnnotations(shop, annotations) {
    const release = shop.release('a');
    shop.world.api.store(RELEASES, { ...release, metadata: { ...release.metadata, annotations } });
  }

  function annotate(shop, annotations) {
    setAnnotations(shop, annotations);
    return shop.untilIdle();
  }

  test('an override covers one revision, and is told once', async () => {
    await using shop = await frozenShop({ a: [container('web'), vault('keys')] });
    const told = [];
    shop.world.listen(({ text }) => text?.includes('"FreezeOverridden"') && told.push(text));
    await commit(shop, { a: [container('web', '3')] });
    await override(shop);
    expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Ready', ['PUT web:3', 'DELETE keys']]);
    shop.controller.wakeAll();
    await shop.untilIdle();
    expect(told).toEqual([expect.stringContaining('overridden for the revision r2')]);

    await commit(shop, { a: [container('web', '4')] });
    expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Frozen', []]);
  });

  test.each([
    [
      'an override',
      () => frozenFor(HOUR_MS),
      ({ freeze }) => ({ [FREEZE_OVERRIDE]: freeze.id }),
      // In a freeze, whatever differs from the running version is repaired.
      ['Frozen', ['PUT db:slow', 'PUT db:1']],
    ],
    [
      'an approval',
      () => ({ requireApproval: [{ actions: ['Update', 'Delete'] }] }),
      ({ pendingPlan }) => ({ [APPROVED_PLAN]: pendingPlan.id }),
      ['ApprovalRequired', ['PUT db:slow']],
    ],
  ])('%s that is taken back during a rollout permits no more', async (_name, policy, consent, expected) => {
    await using shop = new Shop();
    await shop.start({ a: [cache('db'), vault('keys')] }, { a: {} });
    shop.setPolicy(policy());
    await commit(shop, { a: [cache('db', 'slow')] });
    setAnnotations(shop, consent(shop.release('a').status));
    await shop.reach('PUT', 'db');
    setAnnotations(shop, {});
    await shop.clock.pass(HOUR_MS / 10);
    expect([shop.verdict('a'), shop.newWrites()]).toEqual(expected);
  });

  test('a deleted release keeps its resources until it is overridden', async () => {
    await using shop = await frozenShop({ a: [vault('keys')] });
    shop.delete('a');
    await shop.untilIdle();
    expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Frozen', []]);
    await override(shop);
    expect([shop.world.release('a'), shop.newWrites()]).toEqual([undefined, ['DELETE keys']]);
  });

  test('that does not compile, changes wait with no override', async () => {
    await using shop = await shopWith({ freezes: [{ schedule: 'Fridays', duration: '1h' }] }, { a: [] });
    await commit(shop, { a: [vault('keys')] });
    expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Frozen', []]);
    expect(shop.release('a').status.freeze).toBeUndefined();
  });
});
