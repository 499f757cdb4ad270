import { expect, test } from '@jest/globals';
import { failureOf } from '../pkg/base/testing/failure-of.ts';
import { readValues } from './values.ts';

const LATIN_1 = Buffer.from('p\xe4ss', 'latin1').toString('base64');
const UTF_16 = Buffer.from('\ufeffpass', 'utf16le').toString('base64');

const read = (spec, object) =>
  readValues({ metadata: { namespace: 'shop' }, spec }, { get: async () => object }, undefined);

test.each([
  ['Secret', { parametersFrom: [{ kind: 'Secret', name: 'db' }] }, { data: { pin: LATIN_1 } }],
  ['Secret', { parametersFrom: [{ kind: 'Secret', name: 'db', key: 'pin' }] }, { data: { pin: UTF_16 } }],
  ['Secret', { envFrom: [{ kind: 'Secret', name: 'db', optional: true }] }, { data: { pin: LATIN_1 } }],
  ['ConfigMap', { envFrom: [{ kind: 'ConfigMap', name: 'db' }] }, { binaryData: { pin: LATIN_1 } }],
])('a value of a %s that is not UTF-8 is refused by its key: %j', async (kind, spec, object) => {
  expect(await failureOf(read(spec, object))).toMatchObject({
    kind: 'stalled',
    reason: 'InvalidParameters',
    message: `the ${kind} shop/db has a value under the key "pin" that is not UTF-8 text: store it as UTF-8`,
  });
});

test("a registry's credentials that are not UTF-8 are refused by their key", async () => {
  const config = Buffer.from('{"auths":{"r.example":{"username":"u","password":"p\xe4ss"}}}', 'latin1');
  const secret = { data: { '.dockerconfigjson': config.toString('base64') } };
  const { message } = await failureOf(read({ registrySecretRef: { name: 'pull' } }, secret));
  expect(message).toMatch('the Secret shop/pull has a value under the key ".dockerconfigjson" that is not');
});

test('a key that is not asked for may hold any bytes, and text arrives as it is', async () => {
  const data = { store: LATIN_1, pin: Buffer.from(' päss\r\n').toString('base64') };
  const { values } = await read({ parametersFrom: [{ kind: 'Secret', name: 'db', key: 'pin' }] }, { data });
  expect(values).toMatchObject([{ name: 'pin', text: ' päss\r\n' }]);
});
