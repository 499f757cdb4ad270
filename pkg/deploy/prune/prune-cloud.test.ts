import { expect, test } from '@jest/globals';
import { Observer } from '../../radius/observer.ts';
import { Journal } from '../inventory/journal.ts';
import { heldBy, planPrune } from './plan-prune.ts';
import { prune } from './prune.ts';

const BUCKET = '/planes/aws/aws/accounts/1/regions/r/providers/AWS.S3/Bucket/logs';
const ZONE = '/subscriptions/1/resourceGroups/g/providers/Microsoft.Network/dnsZones/a.test';

async function pruneBoth(remove, { hold, heir, owned = true } = {}) {
  const entries = [BUCKET, ZONE].map((id) => ({ id, apiVersion: 'v', departing: true, owned }));
  const inventory = new Journal({ entries }, async () => undefined);
  const { signal } = new AbortController();
  const ownership = { radiusHolder: async () => undefined, heir: async () => heir };
  const context = { inventory, ownership, observer: new Observer({}, signal) };
  const policy = {
    slips: async () => [],
    hold: async () => hold && heldBy(hold),
    spare: async () => undefined,
    inventoriedTypes: async () => new Set(),
  };
  const permit = { allows: () => true, inputWatch: { check: () => undefined, signal } };
  const writer = { journal: inventory, radius: { delete: remove } };
  const failures = await prune(await planPrune(entries, policy, context), permit, {
    context,
    writer,
    policy,
  });
  return {
    changes: inventory.changes,
    reasons: failures.map(({ reason }) => reason),
    left: inventory.entries().map(({ id }) => id),
  };
}

test('an AWS resource is deleted through Radius, and an Azure one is reported as left behind', async () => {
  const deleted = [];
  expect(await pruneBoth(async ({ id }) => deleted.push(id))).toMatchObject({
    changes: [
      { id: ZONE, action: 'let go', isUnwanted: true },
      { id: BUCKET, action: 'deleted' },
    ],
    reasons: [],
    left: [],
  });
  expect(deleted).toEqual([BUCKET]);
});

test('an AWS resource stays in the inventory while its delete fails or is held', async () => {
  const refuse = () => Promise.reject(new Error('the bucket is not empty'));
  expect(await pruneBoth(refuse)).toMatchObject({ reasons: ['PruneFailed'], left: [BUCKET] });
  expect(await pruneBoth(refuse, { hold: 'a sibling renders' })).toMatchObject({
    reasons: ['PruneHeld'],
    left: [BUCKET],
  });
});

test('a cloud resource that another release has is let go, without a warning', async () => {
  const { changes, left } = await pruneBoth(() => Promise.reject(new Error('deleted')), {
    heir: 'team/other',
  });
  expect(changes).toEqual(
    [BUCKET, ZONE].map((id) => ({ id, action: 'let go', cause: 'the release team/other uses it' })),
  );
  expect(left).toEqual([]);
});

test('an AWS resource of unknown origin is left behind with a warning', async () => {
  const { changes } = await pruneBoth(() => Promise.reject(new Error('deleted')), { owned: false });
  expect(changes).toContainEqual(expect.objectContaining({ id: BUCKET, action: 'let go', isUnwanted: true }));
});
