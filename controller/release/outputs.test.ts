import { expect, test } from '@jest/globals';
import { Secret, Unknown } from '../../pkg/arm/value.ts';
import { failureOf } from '../../pkg/base/testing/failure-of.ts';
import { writeOutputs } from './outputs.ts';

const MIB = 1024 * 1024;

async function write(writeOutputsTo, outputs, written = [], outcome = {}) {
  const kube = { get: async () => undefined, apply: async ({ kind }) => written.push(kind) };
  const run = {
    release: { metadata: { name: 'shop' }, spec: { writeOutputsTo } },
    services: { kube },
    outcome,
  };
  const deployment = { outputs: () => outputs, locate: ({ name }) => `app.bicep, at ${name}` };
  await writeOutputs(run, [deployment], { resolve: async (read) => read() });
  return written;
}

test('outputs that are too large stall before any is written, and the largest is named', async () => {
  const written = [];
  const outputs = { small: 'x'.repeat(MIB / 4), big: new Secret('ä'.repeat(MIB / 2)) };
  expect(
    await failureOf(write({ configMapName: 'open', secretName: 'all' }, outputs, written)),
  ).toMatchObject({
    kind: 'stalled',
    reason: 'LimitExceeded',
    message:
      'app.bicep, at big: the output "big" has 1024 KiB, and all outputs for the Secret all have 1280 KiB, but it holds at most 1024 KiB: shorten or remove outputs',
  });
  expect(written).toEqual([]);
});

test('only what an object gets counts towards its limit', async () => {
  const outputs = { full: 'x'.repeat(MIB), secure: new Secret('x'.repeat(MIB)) };
  expect(await write({ configMapName: 'open' }, outputs)).toEqual(['ConfigMap']);
});

test("an output that only Radius's engine knows is not left out in silence", async () => {
  const outcome = {};
  await write({ configMapName: 'open' }, { host: new Unknown() }, [], outcome);
  expect(outcome.warnings).toEqual([
    expect.stringContaining('app.bicep, at host: the output "host" is not written'),
  ]);
});
