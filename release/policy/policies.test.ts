import { afterEach, describe, expect, jest, test } from '@jest/globals';
import { compilePolicy } from './compile.ts';
import { matcherOf, selectsNamespace } from './match.ts';
import { Policies } from './policies.ts';
import { windowsOf } from './windows.ts';

const release = { metadata: { namespace: 'shop', name: 'shop' }, spec: {} };
const policiesOf = (...specs) =>
  new Policies(
    release,
    specs.map((spec, index) => ({ metadata: { name: `p${index}` }, spec })),
  );
const idIn = (group, name) => `/planes/radius/local/resourceGroups/${group}/providers/${name}`;

describe('a freeze', () => {
  afterEach(() => jest.useRealTimers());

  /** The thaw as the clock shows the given time. */
  function thawAt(now, ...freezes) {
    jest.useFakeTimers({ now: Date.parse(now) });
    const thaw = policiesOf(...freezes.map((freeze) => ({ freezes: [freeze] }))).freezeAt(Date.now())?.thaw;
    return thaw && (thaw.isEnd ? thaw.time : 'never');
  }
  const inBerlin = (schedule, duration) => ({ schedule, duration, timeZone: 'Europe/Berlin' });
  const weekend = inBerlin('0 17 * * FRI', '63h');
  const nightly = inBerlin('30 2 * * *', '20m');

  // In 2027, Berlin's clocks skip from 02:00 to 03:00 on 28 March, and go back from 03:00 to 02:00 on 31 October.
  test.each([
    ['begins by the local clock in summer', weekend, '2027-04-02T17:00+02:00', '2027-04-05T08:00+02:00'],
    ['has not begun a second earlier', weekend, '2027-04-02T16:59:59+02:00', undefined],
    ['holds in its last millisecond', weekend, '2027-04-05T07:59:59.999+02:00', '2027-04-05T08:00+02:00'],
    ['is over at its end', weekend, '2027-04-05T08:00+02:00', undefined],
    ['lasts as long when the clocks skip', weekend, '2027-03-28T12:00+02:00', '2027-03-29T09:00+02:00'],
    ['lasts as long when they go back', weekend, '2027-10-31T12:00+01:00', '2027-11-01T07:00+01:00'],
    [
      'begins at the skip if its time is skipped',
      nightly,
      '2027-03-28T03:00+02:00',
      '2027-03-28T03:20+02:00',
    ],
    ['does not begin before the skipped hour', nightly, '2027-03-28T01:35+01:00', undefined],
    ['begins in the repeated hour', nightly, '2027-10-31T02:35+02:00', '2027-10-31T02:50+02:00'],
    ['does not begin again when that repeats', nightly, '2027-10-31T02:35+01:00', undefined],
    [
      'is in UTC by default',
      { schedule: '0 9 * * *', duration: '1h' },
      '2027-07-01T09:30Z',
      '2027-07-01T10:00Z',
    ],
  ])('%s', (_, freeze, now, thaw) => {
    expect(thawAt(now, freeze)).toBe(thaw && Date.parse(thaw));
  });

  test.each(['2027-03-27T20:00Z', '2027-10-30T20:00Z'])('has no gap in the night after %s', (evening) => {
    const start = Date.parse(evening);
    const hourly = windowsOf(inBerlin('0 * * * *', '150m'));
    const daily = windowsOf(inBerlin('30 2 * * *', '4h'));
    const times = Array.from({ length: 144 }, (_, step) => start + step * 300_000);
    expect(times.filter((time) => hourly(time) === undefined)).toEqual([]);
    expect(times.filter((time) => daily(time) !== undefined)).toHaveLength(48);
  });

  test('ends only when no other holds, whichever policy has it', () => {
    const holidays = { from: '2027-12-20T07:00:00Z', to: '2027-12-25T00:00:00Z' };
    expect(thawAt('2027-12-18T00:00Z', weekend, holidays)).toBe(Date.parse('2027-12-27T08:00+01:00'));
    expect(thawAt('2027-12-18T00:00Z', { schedule: '0 * * * *', duration: '1h' })).toBe('never');
  });
});

test.each([
  [
    { validations: [{ expression: 'true' }, { expression: 'resource.name ==' }] },
    /^spec\.validations\[1\]\.expression: .* at character 17: write CEL/,
  ],
  [
    { validations: [{ expression: "object.name == ''" }] },
    /Unknown variable: object .*resource, oldResource and release/,
  ],
  [
    { freezes: [{ schedule: '0 17 * FRI', duration: '1h' }] },
    /^spec\.freezes\[0\]\.schedule: .*as in "0 17 \* \* FRI"$/,
  ],
  [{ freezes: [{ schedule: '0 0 17 * * FRI', duration: '1h' }] }, /^spec\.freezes\[0\]\.schedule: /],
  [{ freezes: [{ schedule: '0 25 * * *', duration: '1h' }] }, /^spec\.freezes\[0\]\.schedule: /],
  [
    { freezes: [{ schedule: '0 0 30 2 *', duration: '1h' }] },
    /^spec\.freezes\[0\]\.schedule: .*no day matches it/,
  ],
  [{ freezes: [{ schedule: '2027-01-01T00:00:00', duration: '1h' }] }, /^spec\.freezes\[0\]\.schedule: /],
  [
    { freezes: [{ schedule: '0 0 * * *', duration: '1h', timeZone: 'Berlin' }] },
    /^spec\.freezes\[0\]\.timeZone: .*such as Europe\/Berlin$/,
  ],
  [{ freezes: [{ schedule: '0 0 * * *', duration: '3d' }] }, /^spec\.freezes\[0\]\.duration: .*like 63h$/],
  [{ freezes: [{ from: '2028-01-01T00:00:00Z', to: '2027-01-01T00:00:00Z' }] }, /^spec\.freezes\[0\]\.to: /],
])('%j is reported with its field and a remedy', (spec, message) => {
  const { problems } = compilePolicy({ metadata: { name: 'bad' }, spec });
  expect(problems).toEqual([
    { field: problems[0].message.split(':')[0], message: expect.stringMatching(message) },
  ]);
});

test("a resource in another group than its release's keeps that group's policies", () => {
  const policies = policiesOf({ groups: ['*-prod'], retain: ['*/*/*'] });
  expect(policies.retainerOf(idIn('shop', 'Radius.Data/mySqlDatabases/db'))).toBeUndefined();
  expect(policies.retainerOf(idIn('Blog-PROD', 'Radius.Data/mySqlDatabases/db'))).toBe('p0');
});

const claim = { id: '/planes/kubernetes/local/namespaces/a/providers/core/PersistentVolumeClaim/data' };

test.each([
  ['*/*/*', claim, true],
  ['PersistentVolumeClaim/*', claim, true],
  ['core/PersistentVolumeClaim/data', claim, true],
  ['apps/*/*', claim, false],
  ['Radius.Data/*/db', { type: 'Radius.Data/mySqlDatabases' }, true],
  ['radius.data/mysqldatabases/db', { type: 'Radius.Data/mySqlDatabases' }, true],
  ['Radius.Compute/*/*', { type: 'Radius.Data/mySqlDatabases' }, false],
  ['Deployment/web', { type: 'apps/Deployment' }, true],
  ['Microsoft.Sql/servers/a', { type: 'Microsoft.Sql/servers', name: 'b' }, false],
  ['Radius.Compute/containers/web', {}, true],
])('%s on %j is %s', (pattern, subject, expected) => {
  expect(matcherOf([pattern])(subject)).toBe(expected);
});

test.each([
  ['In', ['a'], [true, false, false]],
  ['NotIn', ['a'], [false, true, true]],
  ['Exists', undefined, [true, true, false]],
  ['DoesNotExist', undefined, [false, false, true]],
])('a namespace selector with %s', (operator, values, expected) => {
  const spec = { namespaceSelector: { matchExpressions: [{ key: 'tier', operator, values }] } };
  expect([{ tier: 'a' }, { tier: 'b' }, undefined].map((labels) => selectsNamespace(spec, labels))).toEqual(
    expected,
  );
});
