import { expect, test } from '@jest/globals';
import { progressCheck } from './progress.ts';

async function statusesWhenOld(resourceState, operationStatus) {
  const check = progressCheck({
    operation: () => Promise.resolve({ status: operationStatus }),
    resource: () => Promise.resolve({ record: { properties: { provisioningState: resourceState } } }),
    showsProgress: true,
  });
  const statuses = [];
  while (statuses.length < 4) statuses.push((await check(false)).status);
  return statuses;
}

test("another write's success does not hide the failure of an old operation", async () => {
  expect(await statusesWhenOld('Succeeded', 'Failed')).toEqual(Array(4).fill('Failed'));
});

test('an operation that never ends is given up once its resource is marked as failed', async () => {
  expect(await statusesWhenOld('Updating', 'Updating')).toEqual(Array(4).fill('Updating'));
  await expect(statusesWhenOld('Failed', 'Updating')).rejects.toThrow('Radius lost the operation');
});
