import { expect, test } from '@jest/globals';
import { KubeError } from '../kube/client.ts';
import { setFinalizer } from './finalizer.ts';

const stale = (finalizers) => ({ metadata: { name: 'shop', uid: '1', resourceVersion: '1', finalizers } });

async function change(object, current, present) {
  const client = {
    get: async () => current,
    async patch(_kind, _name, { body: { metadata } }) {
      if (metadata.resourceVersion !== current.metadata.resourceVersion) throw new KubeError(409, 'conflict');
      current.metadata.finalizers = metadata.finalizers;
      return current;
    },
  };
  await setFinalizer(
    client,
    { kind: 'Thing' },
    object,
    { finalizer: 'ours', present },
    new AbortController().signal,
  );
  return current.metadata.finalizers;
}

test('keeps a finalizer that was added meanwhile', async () => {
  const current = { metadata: { uid: '1', resourceVersion: '2', finalizers: ['theirs'] } };
  expect(await change(stale([]), current, true)).toEqual(['theirs', 'ours']);
});

test('leaves a new object of the same name alone', async () => {
  const current = { metadata: { uid: '2', resourceVersion: '2', finalizers: ['ours'] } };
  expect(await change(stale(['ours']), current, false)).toEqual(['ours']);
  await expect(change(stale([]), current, true)).rejects.toThrow('Thing shop was deleted');
});
