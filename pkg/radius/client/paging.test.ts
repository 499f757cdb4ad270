import { expect, test } from '@jest/globals';
import { serve } from '../../http/testing/loopback-server.ts';
import { plainTransport } from '../../http/transport.ts';
import { RadiusClient } from './client.ts';

/** Lists from a server that pages as Radius's PostgreSQL store does. A row is the microsecond of its creation. */
async function list(rows, { lostAfter = Infinity } = {}) {
  const timeOf = (micros) =>
    `${new Date(Math.floor(micros / 1e6) * 1000).toISOString().slice(0, 19)}${`.${String(micros % 1e6).padStart(6, '0')}`.replace(/\.?0*$/, '')}Z`;
  const microsOf = (time) =>
    Date.parse(`${time.slice(0, 19)}Z`) * 1000 + Number(time.slice(20, -1).padEnd(6, '0'));
  let pages = 0;
  await using server = await serve((request, response) => {
    if (pages++ >= lostAfter)
      return response.writeHead(404).end('{"error":{"code":"NotFound","message":"gone"}}');
    const query = new URL(request.url, 'http://radius').searchParams;
    const after = query.has('skipToken') ? microsOf(atob(query.get('skipToken'))) : -1;
    const all = rows.map((at, index) => ({ id: `row${index}`, at }));
    const value = all.filter(({ at }) => at > after).slice(0, Number(query.get('top')));
    if (value.length < Number(query.get('top'))) return response.end(JSON.stringify({ value }));
    query.set('skipToken', btoa(timeOf(value.at(-1).at)));
    response.end(JSON.stringify({ value, nextLink: `http://inner.invalid/x?${query}` }));
  });
  const radius = new RadiusClient({ transport: plainTransport(server.url), pathPrefix: '' });
  const items = await radius.list({ type: 'A.B/things', apiVersion: 'v' }, 'g', new AbortController().signal);
  return items.map(({ at }) => at);
}

test.each([60_000_000, 60_000_001, 60_120_000])(
  'rows that were made in the same microsecond, %d, are all listed once, also across two pages',
  async (tie) => {
    const rows = Array.from(
      { length: 45 },
      (_, index) => tie + (index >= 18 && index <= 22 ? 0 : index - 20),
    );
    expect(await list(rows)).toEqual(rows);
  },
);

test('a list that cannot be read to its end fails, since a part of it would hide what holds a delete', async () => {
  await expect(list(Array(25).fill(5))).rejects.toThrow('same time of creation');
  const rows = Array.from({ length: 25 }, (_, index) => index + 1);
  await expect(list(rows, { lostAfter: 1 })).rejects.toThrow('gone');
  expect(await list(rows, { lostAfter: 0 })).toEqual([]);
});
