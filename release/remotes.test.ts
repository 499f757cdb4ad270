import { expect, test } from '@jest/globals';
import { failureOf } from '../pkg/base/testing/failure-of.ts';
import { serve } from '../pkg/http/testing/loopback-server.ts';
import { Remotes } from './remotes.ts';

const { signal } = new AbortController();
const kube = { get: async () => ({ data: { token: btoa('sesame') } }) };
const secretRef = { name: 'auth' };
const objectWith = (spec) => ({ metadata: { namespace: 'shop' }, spec });

test.each([
  ["Radius's token", { radius: { secretRef } }, 'Bearer sesame'],
  ["a cloud's key", { radius: {}, aws: { accessKey: { secretRef } } }, undefined],
  ["a cloud's client secret", { radius: {}, azure: { secretRef } }, undefined],
])('%s goes over plain HTTP only with insecure', async (_name, spec, authorization) => {
  const seen = [];
  await using server = await serve(({ headers }, response) => {
    seen.push(headers.authorization);
    response.end('{}');
  });
  const remotes = new Remotes({ kube });
  const remote = (more) =>
    remotes.of(objectWith({ ...spec, radius: { ...spec.radius, url: server.url, ...more } }));
  const read = ({ radius }) => radius.get({ id: '/planes/radius/local', apiVersion: 'v' }, signal);

  const refusal = { kind: 'stalled', message: expect.stringContaining('or set radius.insecure') };
  expect(await failureOf(remote().open(signal))).toMatchObject(refusal);
  await read(remote({ insecure: true }));
  expect(await failureOf(read(remote()))).toMatchObject(refusal);
  expect(seen).toEqual([authorization]);
});

test('plain HTTP with no credentials is allowed, and a refused release still counts as using that Radius', async () => {
  const remotes = new Remotes({ kube });
  const url = 'http://127.0.0.1:1';
  const [open, refused] = [objectWith({ radius: { url } }), objectWith({ radius: { url, secretRef } })];
  expect(await remotes.of(open).open(signal)).toEqual({ server: url, secrets: [] });
  expect(await remotes.sharing(open, [refused], signal)).toEqual([refused]);
});
