import { expect, test } from '@jest/globals';
import { Observer } from '../../radius/observer.ts';
import { closeDelegations } from './submissions.ts';
import { Journal } from '../inventory/journal.ts';

const BUCKET = '/planes/aws/aws/accounts/1/regions/r/providers/AWS.S3/Bucket/logs';

function contextWith(get) {
  const handOffs = [{ path: 'gone.bicepparam', submission: 'open' }, { path: 'stays.bicepparam' }];
  const inventory = new Journal({ entries: [], handOffs });
  const observer = new Observer({ get, items: async () => [] }, new AbortController().signal);
  return { inventory, observer, group: 'shop' };
}

test('a submission that outlived its file is waited for, and what it made departs', async () => {
  const states = [
    { provisioningState: 'Running' },
    { provisioningState: 'Succeeded', outputResources: [{ id: BUCKET }] },
  ];
  const context = contextWith(async () => ({ record: { properties: states.shift() } }));
  await closeDelegations(
    [{ path: 'stays.bicepparam', delegationReason: 'it is asked to' }],
    context,
    context.inventory,
  );
  expect(context.inventory.entries()).toMatchObject([
    { id: BUCKET, files: ['gone.bicepparam'], departing: true },
  ]);
  expect([...context.inventory.delegations.keys()]).toEqual(['stays.bicepparam']);
});

test('a submission stays on record while the engine cannot be asked, and not once it has forgotten', async () => {
  const unreachable = contextWith(() => Promise.reject(new Error('down')));
  await expect(closeDelegations([], unreachable, unreachable.inventory)).rejects.toThrow('down');
  expect(unreachable.inventory.delegations.get('gone.bicepparam').submission).toBe('open');

  const restarted = contextWith(async () => undefined);
  await closeDelegations([], restarted, restarted.inventory);
  expect(restarted.inventory.delegations.size).toBe(0);
});
