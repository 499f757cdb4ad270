import { expect, test } from '@jest/globals';
import { deployment, environmentFiles, extender, manyExtenders } from '../../harness/bicep.ts';
import { useStack } from '../../harness/suite.ts';

const { inScenario } = useStack();

const EXTENDERS = 'Applications.Core/extenders';
const items = (third, ...more) =>
  deployment('items', manyExtenders(12, `i == 3 ? '${third}' : 'first'`), ...more);
const valueOf = async (s, name) => (await s.resource(`${EXTENDERS}/${name}`))?.properties.value;

async function changeByHand(s, name, moreTags = {}) {
  const { properties, tags } = await s.resource(`${EXTENDERS}/${name}`);
  const body = { tags: { ...tags, ...moreTags }, properties: { ...properties, value: 'hand' } };
  await s.putByHand(`${EXTENDERS}/${name}`, body);
}

async function deployed(s, files) {
  const source = await s.git('all', { ...environmentFiles(s.name), ...files });
  const release = await s.release('shop', { sourceRef: source.ref });
  await release.ready();
  const check = () => release.request().then(() => release.ready());
  const commit = (changes) => s.requestsDuring(() => source.commit(changes).then(() => release.ready()));
  return { source, release, check, commit };
}

const writes = (requests) => requests.filter((line) => !line.startsWith('GET'));

test(
  'a check lists what is many, and a commit is Ready only once all of it matches',
  inScenario(async (s) => {
    const { check, commit } = await deployed(s, items('first'));
    expect((await s.requestsDuring(check)).sort()).toEqual([
      'GET Applications.Core/environments/prod',
      `GET ${EXTENDERS}`,
    ]);

    await changeByHand(s, 'item7');
    expect(writes(await commit(items('second'))).sort()).toEqual([
      `PUT ${EXTENDERS}/item3`,
      `PUT ${EXTENDERS}/item7`,
    ]);
    expect(await valueOf(s, 'item7')).toBe('first');
    expect(await valueOf(s, 'item3')).toBe('second');
  }),
);

test(
  'what a commit writes over, reads or deletes beside is as Radius has it now',
  inScenario(async (s) => {
    const { source, release, check, commit } = await deployed(s, items('first', extender('old')));

    await s.deleteByHand(`${EXTENDERS}/item5`);
    expect(writes(await commit(items('first')))).toEqual([
      `PUT ${EXTENDERS}/item5`,
      `DELETE ${EXTENDERS}/old`,
    ]);

    await changeByHand(s, 'item5');
    await commit(items('first', extender('copy', 'value: items[5].properties.value')));
    expect([await valueOf(s, 'item5'), await valueOf(s, 'copy')]).toEqual(['first', 'first']);

    await check();
    await changeByHand(s, 'item3', { 'flux-radius-owner': 'elsewhere/other/shop' });
    await source.commit(items('second', extender('copy', 'value: items[5].properties.value')));
    await release.reaches('OwnershipConflict');
    expect(await valueOf(s, 'item3')).toBe('hand');
  }),
);
