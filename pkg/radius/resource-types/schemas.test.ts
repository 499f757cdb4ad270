import { expect, test } from '@jest/globals';
import { Schemas } from './schemas.ts';

const address = (type, apiVersion = 'v1') => ({
  id: `/planes/radius/local/resourceGroups/g/providers/${type}/x`,
  apiVersion,
});
const sensitive = (name) => ({ properties: { [name]: { 'x-radius-sensitive': true } } });
const BODY = { properties: { old: 'a', new: 'b' } };

function registered() {
  const asked = [];
  const type = { apiVersions: { v1: { schema: sensitive('old') } } };
  const get = async ({ id }) => {
    asked.push(id);
    return { record: { resourceTypes: { messageQueues: type, topics: type } } };
  };
  return { asked, schemas: new Schemas({ get }, new AbortController().signal) };
}

test('a provider is read once, and never for a type that Radius serves with code of its own', async () => {
  const { asked, schemas } = registered();
  for (const type of ['Applications.Core/containers', 'Radius.Core/environments'])
    expect(await schemas.of(address(type))).toBeUndefined();
  for (const type of ['Acme.Data/messageQueues', 'ACME.DATA/topics'])
    expect((await schemas.of(address(type))).sensitivePointers(BODY)).toEqual(['/properties/old']);
  expect(asked).toEqual(['/planes/radius/local/providers/acme.data']);
});

test('a version that is about to be registered counts, and the others stay as Radius has them', async () => {
  const { schemas } = registered();
  schemas.expect('Acme.Data/topics', [], { v2: sensitive('new') });
  const pointers = async (version) =>
    (await schemas.of(address('Acme.Data/topics', version))).sensitivePointers(BODY);
  expect([await pointers('v1'), await pointers('v2')]).toEqual([['/properties/old'], ['/properties/new']]);
});

test('a type that Radius does not describe is not taken to have no secrets', async () => {
  await expect(registered().schemas.of(address('Acme.Data/other'))).rejects.toThrow(/not registered/);
});
