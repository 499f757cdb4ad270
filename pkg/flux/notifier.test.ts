import { expect, test } from '@jest/globals';
import { serve } from '../http/testing/loopback-server.ts';
import { Notifier } from './notifier.ts';

test.each([
  ['an outage is waited out', [503, 0, 202], []],
  ['a repeat that Flux has seen is delivered', [429], []],
  ['a refusal is not sent again', [400], ['HTTP 400']],
  ['an alert is given up after five tries', [500, 500, 500, 500, 502], ['HTTP 502']],
])('%s', async (_name, statuses, expected) => {
  let requests = 0;
  await using server = await serve((request, response) => {
    const status = statuses[requests++];
    if (status) response.writeHead(status).end();
    else request.destroy();
  });
  const errors = [];
  const notifier = new Notifier({
    url: server.url,
    onError: ({ message }) => errors.push(message),
    signal: new AbortController().signal,
    backoff: { minMs: 1, maxMs: 1 },
  });
  notifier.post({ object: { apiVersion: 'a/v1' }, severity: 'info', message: 'm', metadata: {} });
  await notifier.flush();
  expect([requests, errors]).toEqual([statuses.length, expected]);
});
