import { expect, test } from '@jest/globals';
import { failureOf } from '../../pkg/base/testing/failure-of.ts';
import { desiredProperties } from './desired.ts';

test("a cloud's key that is not UTF-8 is refused by its name", async () => {
  const credential = { metadata: { namespace: 'shop' }, spec: { azure: { secretRef: { name: 'azure' } } } };
  const secret = { data: { clientSecret: Buffer.from('p\xe4ss', 'latin1').toString('base64') } };
  expect(await failureOf(desiredProperties(credential, { get: async () => secret }))).toMatchObject({
    reason: 'InvalidCredentials',
    message:
      'the Secret shop/azure has a value under the key "clientSecret" that is not UTF-8 text: store it as UTF-8',
  });
});
