import { expect, test } from '@jest/globals';
import { failureOf } from '../../base/testing/failure-of.ts';
import { SECRET } from '../../kube/objects.ts';
import { connectToCluster, connectToUrl } from './connect.ts';
import { DataTransport } from './data-transport.ts';

const NOT_TEXT = Buffer.from('\ufeffapiVersion: v1', 'utf16le').toString('base64');
const toUrl = (secret) => connectToUrl('https://127.0.0.1:1', secret);

const open = (data, connect) =>
  new DataTransport(
    SECRET,
    { namespace: 'shop', name: 'prod' },
    { kube: { get: async () => ({ data }) } },
    connect,
  ).connection();

test.each([
  ['value', (secret) => connectToCluster(secret, undefined, {})],
  ['token', toUrl],
])('credentials under "%s" that are not UTF-8 are refused by that key', async (key, connect) => {
  expect(await failureOf(open({ [key]: NOT_TEXT }, connect))).toMatchObject({
    reason: 'InvalidCredentials',
    message: `the Secret shop/prod has a value under the key "${key}" that is not UTF-8 text: store it as UTF-8`,
  });
});

test('a key store beside the credentials does no harm', async () => {
  const { secrets } = await open({ token: btoa('sesame'), 'keystore.p12': NOT_TEXT }, toUrl);
  expect(await secrets()).toEqual(['sesame']);
});
