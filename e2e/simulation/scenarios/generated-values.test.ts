import { expect, test } from '@jest/globals';
import { readyOf } from '../model/declared.ts';
import { cache, Shop } from './shop.ts';

const tagged = (name) => cache(name, '1', { hasGeneratedTag: true });
const db = tagged('db');
const named = cache('store', '1', { hasGeneratedName: true });
const files = (declarations) =>
  Object.fromEntries(Object.entries(declarations).map(([path, resources]) => [path, { resources }]));

/** The generated tag of each cache, by its name. */
function generated(shop) {
  const caches = shop.world.radius.resources().filter(({ id }) => id.includes('/redisCaches/'));
  return Object.fromEntries(caches.map(({ id, tags }) => [id.split('/').at(-1), tags.generated]));
}

async function commit(shop, declarations) {
  shop.commit(files(declarations));
  await shop.untilIdle();
}

test('a file that has never moved has the values that the first release gave it', async () => {
  await using shop = new Shop();
  await shop.start({ a: [db] }, { a: {} });
  expect(generated(shop)).toEqual({ db: '538b6e66-6f2f-46e0-889a-500733eafdae flux-radius-9d7a32db6a90' });
});

test.each([[db], [named]])('a rename, a second one and a rollback write nothing: %j', async (resource) => {
  await using shop = new Shop();
  await shop.start({ a: [resource] }, { a: {} });
  await commit(shop, { 'a/second': [resource] });
  await commit(shop, { 'a/third': [resource] });
  expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Ready', []]);

  shop.edit('a', { rollbackTo: 2 });
  await shop.untilIdle();
  expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Ready', []]);
  shop.edit('a', { rollbackTo: undefined });
  await shop.untilIdle();
  expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Ready', []]);
});

test.each([1, 2, 3, 4, 5, 6])(
  'a file that moves to another release and back keeps its values (order %d)',
  async (seed) => {
    await using shop = new Shop(seed);
    const [from, to] = seed % 2 ? ['a', 'b'] : ['b', 'a'];
    const resources = seed > 4 ? [named] : [db, named];
    await shop.start({ [from]: resources }, { a: {}, b: {} });
    const before = generated(shop);
    await commit(shop, { [`${to}/moved`]: resources });
    expect(generated(shop)).toEqual(before);
    await commit(shop, { [`${from}/main`]: resources });

    expect(['a', 'b'].map((name) => shop.verdict(name))).toEqual(['Ready', 'Ready']);
    expect(generated(shop)).toEqual(before);
    expect(shop.newWrites().filter((write) => write.startsWith('DELETE'))).toEqual([]);
  },
);

test('a release that moves to another namespace keeps its values', async () => {
  await using shop = new Shop();
  await shop.start({ a: [db, named] }, { a: {} });
  const before = generated(shop);
  shop.create('moved', { path: 'a' }, 'elsewhere');
  shop.publishArtifact('elsewhere');
  await shop.untilIdle();
  expect(shop.verdict('moved')).toBe('OwnershipConflict');
  shop.delete('a');
  await shop.untilIdle();

  expect([shop.verdict('moved'), generated(shop)]).toEqual(['Ready', before]);
});

test("a file that names another release's resource does not get that release's values", async () => {
  await using shop = new Shop();
  await shop.start({ a: [db] }, { a: {}, b: {} });
  await commit(shop, { 'a/main': [db], 'b/main': [db, tagged('own')] });
  await commit(shop, { 'a/main': [db], 'b/main': [tagged('own')] });

  const { db: theirs, own } = generated(shop);
  expect(own.split(' ')[0]).not.toBe(theirs.split(' ')[0]);
});

test("a status that names another release's seed does not give that release's values", async () => {
  await using shop = new Shop();
  await shop.start({ a: [db] }, { a: {}, b: {} });
  const release = shop.release('b');
  const seed = { release: 'test/a', path: 'a/main.bicepparam', proof: 'made up' };
  const status = { ...release.status, seeds: [{ path: 'b/main.bicepparam', seed }] };
  shop.world.api.store('radiusreleases', { ...release, status });
  await commit(shop, { 'a/main': [db], 'b/main': [tagged('own')] });

  const { db: theirs, own } = generated(shop);
  expect(own.split(' ')[0]).not.toBe(theirs.split(' ')[0]);
});

test('a copy gets values of its own, and so does a new file under the name that a renamed one had', async () => {
  await using shop = new Shop();
  await shop.start({ a: [db] }, { a: {} });
  await commit(shop, { 'a/renamed': [db] });
  await commit(shop, { 'a/renamed': [db], 'a/main': [tagged('new')], 'a/copy': [tagged('copy')] });

  expect(shop.newWrites().sort()).toEqual(['PUT copy:1', 'PUT new:1']);
  expect(new Set(Object.values(generated(shop)).flatMap((tag) => tag.split(' '))).size).toBe(6);
});

test.each([
  ['a file is split in two', { 'a/one': [db], 'a/two': [tagged('queue')] }],
  ['a resource leaves a file that stays', { 'a/main': [tagged('queue')], 'a/two': [db] }],
])('when %s, the release waits for an approval and names the resource', async (_name, next) => {
  await using shop = new Shop();
  await shop.start({ a: [db, tagged('queue')] }, { a: {} });
  await commit(shop, next);
  shop.restart('crash');
  await shop.untilIdle();
  expect([shop.verdict('a'), shop.newWrites()]).toEqual(['ApprovalRequired', []]);
  expect(readyOf(shop.release('a')).message).toMatch(
    /not clearly one renamed file[^]*update .*redisCaches\/db/,
  );

  shop.approve('a');
  await shop.untilIdle();
  expect([shop.verdict('a'), shop.release('a').status.seeds]).toEqual(['Ready', undefined]);
  expect(shop.newWrites()).toContain('PUT db:1');
});

test('a revert ends the wait for an approval, with nothing written', async () => {
  await using shop = new Shop();
  await shop.start({ a: [db, tagged('queue')] }, { a: {} });
  await commit(shop, { 'a/one': [db], 'a/two': [tagged('queue')] });
  await commit(shop, { 'a/main': [db, tagged('queue')] });
  expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Ready', []]);
});

test('a file that takes over what a release of the past has left waits for an approval', async () => {
  await using shop = new Shop();
  await shop.start({ a: [db] }, { a: { deletionPolicy: 'Orphan' } });
  shop.delete('a');
  await shop.untilIdle();
  shop.create('later', { path: 'a' });
  await shop.untilIdle();
  expect([shop.verdict('later'), shop.newWrites()]).toEqual(['ApprovalRequired', []]);

  shop.approve('later');
  await shop.untilIdle();
  expect([shop.verdict('later'), shop.newWrites()]).toEqual(['Ready', ['PUT db:1']]);
});

test.each([
  ['the key is back', (shop) => restartWithKey(shop, 'key'), []],
  ['the plan is approved', (shop) => shop.approve('a'), ['PUT db:1']],
])('after the key is lost, a release that calls newGuid() waits until %s', async (_name, mend, writes) => {
  await using shop = new Shop();
  await shop.start({ a: [db] }, { a: {} });
  restartWithKey(shop, 'another');
  await shop.untilIdle();
  expect([shop.verdict('a'), shop.newWrites()]).toEqual(['ApprovalRequired', []]);
  expect(readyOf(shop.release('a')).message).toContain('restore the Secret flux-radius-key');

  mend(shop);
  await shop.finish();
  expect([shop.verdict('a'), shop.newWrites()]).toEqual(['Ready', writes]);
});

function restartWithKey(shop, key) {
  shop.world.key = key;
  shop.restart('shutdown');
}

test.each([
  ['nothing else has happened', async () => undefined, 'Ready', ['PUT db:1']],
  ['its file had been renamed', (shop) => commit(shop, { 'a/renamed': [db] }), 'ApprovalRequired', []],
  ['the key is lost too', async (shop) => (shop.world.key = 'another'), 'ApprovalRequired', []],
])('a release that is made again keeps its values, if %s', async (_name, before, verdict, writes) => {
  await using shop = new Shop();
  await shop.start({ a: [db] }, { a: { deletionPolicy: 'Orphan' } });
  const values = generated(shop);
  await before(shop);
  shop.delete('a');
  await shop.untilIdle();
  shop.restart('shutdown');
  shop.create('a');
  await shop.untilIdle();
  expect([shop.verdict('a'), shop.newWrites(), generated(shop)]).toEqual([verdict, writes, values]);

  shop.approve('a');
  await shop.untilIdle();
  expect(shop.verdict('a')).toBe('Ready');
});
