import { expect, test } from '@jest/globals';
import { KubeError } from '../kube/client.ts';
import { EventRecorder } from './event-recorder.ts';

test('a repeat raises the count, an expired event is made anew, and a failure stops nothing', async () => {
  const [stored, errors] = [new Map(), []];
  const client = {
    async create(_kind, event) {
      if (event.message === 'refused') throw new KubeError(403, 'forbidden');
      stored.set(event.metadata.name, event);
    },
    async patch(_kind, { name }, { body }) {
      if (!stored.has(name)) throw new KubeError(404, 'expired');
      Object.assign(stored.get(name), body);
    },
  };
  const recorder = new EventRecorder(
    client,
    'test',
    ({ message }) => errors.push(message),
    new AbortController().signal,
  );
  const record = async (...messages) => {
    for (const message of messages)
      recorder.record({ name: 'shop', uid: '1' }, { type: 'Normal', reason: 'Done', message });
    await recorder.flush();
    return [...stored.values()].map(({ message, count }) => `${message} x${count}`);
  };

  expect(await record('a', 'refused', 'b', 'a')).toEqual(['a x2', 'b x1']);
  stored.clear();
  expect(await record('a')).toEqual(['a x1']);
  expect(errors).toEqual(['forbidden']);
});
