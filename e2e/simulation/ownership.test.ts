import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { foldId, parseResourceId, resourceId } from '../../pkg/radius/ids.ts';
import { propertyRuns } from '../../pkg/base/testing/property.ts';
import { brokenInvariants } from '../harness/invariants.ts';
import { Faults } from './faults.ts';
import { MemoryCluster, NAMESPACE } from './memory-cluster.ts';
import { THING } from './memory-radius.ts';

const RELEASES = ['a', 'b'];
const FILES = ['a/one', 'a/two', 'b/one', 'b/two'];
const NAMES = ['retained', 'db', 'cache', 'web', 'handmade'];
const idOf = (name) => resourceId({ group: 'shop', type: THING.type, name });

const rarely = (value, otherwise, weight) => fc.oneof({ weight, arbitrary: fc.constant(otherwise) }, value);
const declaration = fc.record({
  file: fc.constantFrom(...FILES),
  size: fc.nat(1),
  uses: rarely(fc.constantFrom('db', 'cache'), null, 2),
});
const commit = fc.record({
  declared: fc.record(
    Object.fromEntries(
      NAMES.map((name) => [
        name,
        name === 'handmade' ? rarely(declaration, null, 4) : fc.option(declaration, { freq: 3 }),
      ]),
    ),
  ),
  broken: rarely(fc.constantFrom(...FILES), null, 5),
});
const fault = rarely(fc.constantFrom('refused', 'unanswered', 'killed before', 'killed after'), 'none', 25);
const script = fc.array(fc.record({ fault, delay: fc.nat(40) }), { maxLength: 30, size: 'max' });
/** Reconciles of different releases that run at the same time. */
const round = fc.uniqueArray(fc.tuple(fc.constantFrom(...RELEASES), script), {
  selector: ([name]) => name,
  minLength: 1,
});
const story = fc.array(fc.tuple(commit, fc.array(round, { maxLength: 3 })), {
  minLength: 2,
  maxLength: 6,
  size: 'max',
});

function filesOf({ declared, broken }) {
  const files = { 'a/.gitkeep': '', 'b/.gitkeep': '' };
  for (const file of FILES) {
    const resources = Object.entries(declared)
      .filter(([, each]) => each?.file === file)
      .map(([name, { size, uses }]) => {
        const properties = { name, properties: { size, uses: uses && idOf(uses) } };
        return [name, { import: 'radius', type: `${THING.type}@${THING.apiVersion}`, properties }];
      });
    if (resources.length === 0) continue;
    files[`${file}.bicep`] =
      file === broken
        ? 'broken'
        : `// ${JSON.stringify({ languageVersion: '2.0', resources: Object.fromEntries(resources) })}`;
    files[`${file}.bicepparam`] = `using './${file.slice(2)}.bicep'`;
  }
  return files;
}

function newCluster() {
  const cluster = new MemoryCluster();
  cluster.radius.store(idOf('handmade'), { properties: {} });
  for (const name of RELEASES) {
    const spec = {
      sourceRef: { kind: 'GitRepository', name: 'git' },
      path: name,
      group: 'shop',
      interval: '1h',
      prune: true,
      retain: ['*/*/retained'],
    };
    cluster.releases.set(name, {
      metadata: { namespace: NAMESPACE, name, uid: name, generation: 1 },
      spec,
      status: { observedGeneration: -1 },
    });
  }
  return cluster;
}

/** Runs the reconciles, checks the invariants, and returns what was written. */
async function play(cluster, { declared }, reconciles) {
  await Promise.all(reconciles.map(([name, steps]) => cluster.reconcile(name, new Faults(steps))));
  const writes = cluster.radius.writes
    .splice(0)
    .map(({ method, id }) => `${method} ${parseResourceId(id)?.name ?? 'group'}`);
  const protectedNames = ['retained', 'handmade', ...NAMES.filter((name) => declared[name])];
  expect(
    writes.filter(
      (write) => write === 'PUT handmade' || protectedNames.some((name) => write === `DELETE ${name}`),
    ),
  ).toEqual([]);

  const releases = [...cluster.releases.values()];
  const tracked = releases
    .flatMap(({ status }) => status.inventory?.entries ?? [])
    .map(({ id }) => foldId(id));
  expect(
    ['db', 'cache', 'web'].filter(
      (name) => cluster.radius.resources.has(foldId(idOf(name))) && !tracked.includes(foldId(idOf(name))),
    ),
  ).toEqual([]);
  expect(releases.flatMap(brokenInvariants)).toEqual([]);
  return writes;
}

test('through any commits, faults and restarts, nothing protected is deleted and nothing created is untracked', async () => {
  const seen = new Set();
  const calmly = RELEASES.map((name) => [name, []]);
  await fc.assert(
    fc.asyncProperty(story, async (commits) => {
      const cluster = newCluster();
      for (const [each, rounds] of commits) {
        cluster.files = filesOf(each);
        for (const reconciles of rounds)
          for (const write of await play(cluster, each, reconciles)) seen.add(write);
      }

      // Once the faults end, Radius comes to equal a sound commit, and then stays as it is.
      const sound = Object.entries(commits.at(-1)[0].declared).map(([name, each]) => [
        name,
        each && name !== 'handmade' ? { ...each, uses: null } : null,
      ]);
      const last = { declared: Object.fromEntries(sound) };
      cluster.files = filesOf(last);
      for (let turn = 0; turn < 6; turn++) await play(cluster, last, calmly);
      expect(await play(cluster, last, calmly)).toEqual([]);

      const stored = (name) => cluster.radius.resources.get(foldId(idOf(name)))?.record;
      const isHeld = (name) =>
        [stored('retained'), stored(stored('retained')?.properties.uses?.split('/').at(-1))].some(
          (user) => user?.properties.uses === idOf(name),
        );
      for (const name of ['db', 'cache', 'web'].filter((each) => last.declared[each] || !isHeld(each))) {
        const { file, size } = last.declared[name] ?? {};
        expect([name, stored(name)?.properties.size, stored(name)?.tags['flux-radius-owner']]).toEqual([
          name,
          size,
          file && `cluster/${NAMESPACE}/${file[0]}`,
        ]);
      }
    }),
    propertyRuns(1, 60),
  );
  expect([...seen]).toEqual(expect.arrayContaining(['PUT db', 'DELETE db', 'PUT retained', 'DELETE web']));
});
