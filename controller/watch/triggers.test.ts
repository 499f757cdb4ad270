import { expect, test } from '@jest/globals';
import { SourceLabel } from '../../api/names.ts';
import { Readers } from './readers.ts';
import { connectTriggers } from './triggers.ts';

function watch() {
  const { promise: synced, resolve: sync } = Promise.withResolvers();
  const handlers = [];
  const add = (object) => handlers.forEach((handler) => handler(undefined, object));
  return { synced, sync, add, onChange: (handler) => handlers.push(handler), values: () => [].values() };
}

const source = (name) => ({
  metadata: { namespace: 'n', name, labels: { [SourceLabel.release]: 'enabled' } },
  status: { artifact: { digest: 'new' } },
});
const release = (name, digest) => ({
  metadata: { namespace: 'n', name, generation: 1 },
  spec: { sourceRef: { kind: 'GitRepository', name } },
  status: { observedGeneration: 1, conditions: [{ type: 'Ready', status: 'True' }], sources: [{ digest }] },
});

function connect(queue) {
  const [releases, sources] = [watch(), watch()];
  const watches = {
    releases,
    credentials: watch(),
    kustomizations: watch(),
    sources: new Map([['GitRepository', sources]]),
    workloads: new Map(),
    data: new Map(),
    serves: () => true,
    source: ({ name }) => source(name),
  };
  connectTriggers(watches, queue, new Readers(queue.add));
  return { releases, sources };
}

test('the releases that one commit reaches share a turn', () => {
  const causes = new Map();
  const { releases, sources } = connect({
    add: (key, cause) => causes.set(key, cause),
    addRoutine: () => undefined,
  });
  for (const [name, from] of [
    ['a', 'large'],
    ['b', 'large'],
    ['c', 'small'],
  ])
    releases.add({ ...release(from, 'new'), metadata: { namespace: 'n', name, generation: 1 } });
  for (const name of ['large', 'small']) sources.add(source(name));
  expect([...causes]).toEqual([
    ['n/a', 'GitRepository/n/large'],
    ['n/b', 'GitRepository/n/large'],
    ['n/c', 'GitRepository/n/small'],
  ]);
});

test('after a start, only what has changed is urgent, though it comes from a labelled source', async () => {
  const [urgent, routine] = [new Set(), new Set()];
  const { releases, sources } = connect({
    add: (key) => urgent.add(key),
    addRoutine: (key) => routine.add(key),
  });

  for (const name of ['same', 'behind']) sources.add(source(name));
  releases.add(release('same', 'new'));
  releases.add(release('behind', 'old'));
  releases.sync();
  await releases.synced;
  sources.add(source('later'));

  expect([...urgent]).toEqual(['n/behind', 'n/later']);
  expect(routine).toContain('n/same');
});
