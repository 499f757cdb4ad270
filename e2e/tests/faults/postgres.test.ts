import { readFile } from 'node:fs/promises';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { CORE_API_VERSION } from '../../../pkg/radius/ids.ts';
import { deployment, environmentFiles, extender, manyExtenders } from '../../harness/bicep.ts';
import { Cluster } from '../../harness/cluster.ts';
import { Scenario } from '../../harness/scenario.ts';
import { startTemporaryStack } from '../../harness/temporary-stack.ts';
import { runSql } from '../../stack/processes/postgres.ts';
import { StackState } from '../../stack/state.ts';

const EXTENDERS = 'Applications.Core/extenders';
const COUNT = 45;
let temporary, cluster;

beforeAll(async () => {
  temporary = await startTemporaryStack({
    only: ['postgres', 'ucpd', 'applications-rp', 'dynamic-rp', 'source-controller', 'git', 'controller'],
  });
  cluster = new Cluster(temporary.stack);
});
afterAll(async () => {
  cluster?.close();
  await temporary?.[Symbol.asyncDispose]();
});

test("on Radius's PostgreSQL store, checks and prunes follow every page", async () => {
  const s = await Scenario.create(cluster);
  const source = await s.git('all', {
    ...environmentFiles(s.name),
    ...deployment('items', manyExtenders(COUNT)),
    ...deployment('db', extender('db')),
  });
  const release = await s.release('shop', { sourceRef: source.ref });
  await release.ready();
  const check = () => s.requestsDuring(() => release.request().then(() => release.ready()));

  const url = `${cluster.stack.env.RADIUS_URL}${s.address(EXTENDERS).id}?api-version=${CORE_API_VERSION}`;
  const firstPage = await (await fetch(url)).json();
  expect([firstPage.value.length, firstPage.nextLink]).toEqual([10, expect.stringContaining('skipToken')]);

  const ofExtenders = (await check()).filter((line) => line.includes(EXTENDERS));
  expect(ofExtenders).toEqual(Array(3).fill(`GET ${EXTENDERS}`));

  // Rows 19 to 23 get the same time of creation, so the first page ends among them.
  const rows = `SELECT id, created_at FROM resources WHERE id LIKE '%/${s.name}/%/extenders/%' ORDER BY created_at LIMIT 5 OFFSET 18`;
  await runSql(
    StackState.read(cluster.stack.dir),
    `WITH tied AS (${rows}) UPDATE resources SET created_at = (SELECT min(created_at) FROM tied) WHERE id IN (SELECT id FROM tied)`,
  );
  const type = { type: EXTENDERS, apiVersion: CORE_API_VERSION };
  const listed = await cluster.radius.list(type, s.name, cluster.signal);
  expect(new Set(listed.map(({ name }) => name)).size).toBe(COUNT + 1);
  const { name, tags, properties } = listed.at(-1);
  await s.putByHand(`${EXTENDERS}/${name}`, { tags, properties: { ...properties, value: 'hand' } });
  expect((await check()).filter((line) => !line.startsWith('GET'))).toEqual([`PUT ${EXTENDERS}/${name}`]);

  // The newest record is on the last page.
  await s.putByHand(`${EXTENDERS}/user`, {
    properties: { ...properties, uses: s.address(`${EXTENDERS}/db`).id },
  });
  await source.commit({ 'db.bicepparam': null });
  expect((await release.reaches('PruneHeld')).message).toContain(`${EXTENDERS}/user`);
  await s.deleteByHand(`${EXTENDERS}/user`);
  await check();
  expect(await s.resource(`${EXTENDERS}/db`)).toBeUndefined();
  expect(cluster.violations).toEqual([]);
});

test("the manual's statement frees a resource from a lost operation", async () => {
  const s = await Scenario.create(cluster);
  const source = await s.git('all', { ...environmentFiles(s.name), ...deployment('db', extender('db')) });
  const release = await s.release('shop', { sourceRef: source.ref });
  await release.ready();
  const manual = await readFile(new URL('../../../docs/troubleshooting.md', import.meta.url), 'utf8');
  const statement = /```sql\n(.*?)```/s.exec(manual)[1].replace('<ID>', s.address(`${EXTENDERS}/db`).id);
  const state = StackState.read(cluster.stack.dir);

  await runSql(state, statement.replace('Failed', 'Accepted'));
  await release.request();
  await release.reaches('OperationInProgress');
  await runSql(state, statement);
  await release.ready();
  expect((await s.resource(`${EXTENDERS}/db`)).properties.provisioningState).toBe('Succeeded');
});
