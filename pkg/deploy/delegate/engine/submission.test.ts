import { expect, test } from '@jest/globals';
import { RadiusError } from '../../../radius/errors.ts';
import { listOperations } from './operations.ts';
import { runDeployment } from './submission.ts';

const { signal } = new AbortController();
const GROUP = '/planes/radius/local/resourceGroups/shop/providers';

async function run(radius) {
  const names = [];
  const engine = { radius, group: 'shop', signal, onProgress: async () => undefined };
  return { ending: await runDeployment({}, engine, radius, async (name) => void names.push(name)), names };
}

test('an engine that keeps forgetting is given up on, after a new name each time', async () => {
  const { ending, names } = await run({ submit: async () => undefined, get: async () => undefined });
  expect(ending).toEqual({
    kind: 'forgotten',
    message: expect.stringMatching(/lost the deployment 3 times/),
  });
  expect(new Set(names).size).toBe(3);
});

test('a refusal ends the deployment, but after a server error it may still run', async () => {
  const answering = (status) => ({ submit: () => Promise.reject(new RadiusError(status, 'no')) });
  expect((await run(answering(400))).ending).toEqual({ kind: 'failed', message: 'no' });
  await expect(run(answering(500))).rejects.toThrow('no');
});

test('the operations of modules count, but no read, and no cloud resource whose write failed', async () => {
  const operation = (id, provisioningState, provisioningOperation = 'Create') => ({
    properties: { targetResource: id && { id }, provisioningState, provisioningOperation },
  });
  const lists = {
    top: [
      operation(undefined, 'Succeeded'),
      operation(`${GROUP}/Microsoft.Resources/deployments/part`, 'Failed'),
      operation(`${GROUP}/Radius.Data/things/broken`, 'Failed'),
      operation('/planes/aws/aws/read', 'Succeeded', 'Read'),
      operation('/planes/aws/aws/theirs', 'Failed'),
    ],
    part: [
      operation('/planes/aws/aws/made', 'Succeeded'),
      operation(`${GROUP}/Radius.Data/things/slow`, 'Running'),
    ],
  };
  const radius = { items: async ({ id }) => lists[id.split('/').at(-2)] };
  expect(await listOperations(radius, { group: 'shop', name: 'top' }, signal)).toEqual([
    { id: `${GROUP}/Radius.Data/things/broken`, isRunning: false },
    { id: '/planes/aws/aws/made', isRunning: false },
    { id: `${GROUP}/Radius.Data/things/slow`, isRunning: true },
  ]);
});

test.each([
  ['has no list of resources', {}, ['bucket', 'thing']],
  ['has an empty list', { outputResources: [] }, ['bucket', 'thing']],
  [
    'leaves out a cloud resource',
    { outputResources: [{ id: `${GROUP}/A.B/things/Thing` }] },
    ['Thing', 'bucket'],
  ],
])('a success that %s keeps what its operations wrote', async (_name, result, names) => {
  const operations = ['/planes/aws/aws/bucket', `${GROUP}/A.B/things/thing`].map((id) => ({
    properties: { targetResource: { id }, provisioningState: 'Succeeded', provisioningOperation: 'Create' },
  }));
  // The last list of operations is empty, as it is once the engine has forgotten them.
  const [lists, states] = [
    [operations, []],
    ['Running', 'Succeeded'],
  ];
  const { ending } = await run({
    submit: async () => undefined,
    get: async () => ({ record: { properties: { provisioningState: states.shift(), ...result } } }),
    items: async () => lists.shift(),
  });
  expect(ending.resources.map((id) => id.split('/').at(-1))).toEqual(names);
});
