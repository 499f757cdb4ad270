import { expect, test } from '@jest/globals';
import { ExecPlugin } from './exec-plugin.ts';

const { signal } = new AbortController();
const running = (script, more) => new ExecPlugin({ command: 'sh', args: ['-c', script], ...more }, {}, false);
/** Its token is its process ID, so each run gives another. */
const issuing = (expiry = '') =>
  running(`echo '{"status":{"token":"'$$'","expirationTimestamp":"${expiry}"}}'`);

test('requests share one credential, until the server refuses it', async () => {
  const plugin = issuing();
  const [first, second] = await Promise.all([plugin.credential(signal), plugin.credential(signal)]);
  expect([second, await plugin.credential(signal)]).toEqual([first, first]);
  plugin.discard(first);
  expect((await plugin.credential(signal)).token).not.toBe(first.token);
});

test('an expired credential is replaced', async () => {
  const plugin = issuing('2001-01-01T00:00:00Z');
  expect((await plugin.credential(signal)).token).not.toBe((await plugin.credential(signal)).token);
});

test('a request that gives up leaves the run to the others', async () => {
  const [plugin, impatient] = [issuing(), new AbortController()];
  const requests = [plugin.credential(impatient.signal), plugin.credential(signal)];
  impatient.abort();
  expect((await Promise.allSettled(requests)).map(({ status }) => status)).toEqual(['rejected', 'fulfilled']);
});

test.each([
  [running('echo log in first >&2; exit 1'), 'failed with exit code 1: log in first'],
  [running('true', { interactiveMode: 'Always' }), 'needs a terminal'],
])('%#: one that may not prompt says why it failed', async (plugin, problem) => {
  await expect(plugin.credential(signal)).rejects.toThrow(problem);
});
