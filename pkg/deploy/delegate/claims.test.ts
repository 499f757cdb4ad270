import { expect, test } from '@jest/globals';
import { Unknown } from '../../arm/value.ts';
import { RadiusError } from '../../radius/errors.ts';
import { Observer } from '../../radius/observer.ts';
import { Journal } from '../inventory/journal.ts';
import { claimAwsResources } from './claims.ts';

const SCOPE = '/planes/aws/aws/accounts/1/regions/r';
const TYPE = 'AWS.S3/Bucket';
const LOGS = `${SCOPE}/providers/${TYPE}/logs`;
const FILE = 'app.bicepparam';

/** Answers as Radius's proxy for AWS does, for a type whose name is made of the properties `naming`. */
function proxy(naming, existing) {
  return {
    async invoke(_address, _method, { properties }) {
      const missing = naming.find((name) => !(name in properties));
      throw new RadiusError(missing ? 400 : 504, `BadRequest: mandatory property ${missing} is missing`);
    },
    async get({ id }) {
      if (id.split('|').length < naming.length) throw new RadiusError(400, 'ValidationException');
      return existing.includes(id) ? { record: {} } : undefined;
    },
  };
}

function claim(properties, { radius, takeOwnership = false, inventory = new Journal() }) {
  const values = new Map([
    [
      { kind: 'order', foreign: { type: TYPE } },
      { alias: 'x', properties },
    ],
  ]);
  const node = { deployment: { path: FILE, locate: () => 'app.bicep:3:10' } };
  const observer = new Observer(radius, new AbortController().signal);
  return claimAwsResources(
    { node, assessment: { values, awsScope: SCOPE } },
    { observer, inventory, ownership: { takeOwnership } },
  );
}

test('what is absent before the submission is owned once the engine reports it, even after a restart', async () => {
  const before = new Journal();
  before.intendSubmission(FILE, 'one', await claim({ Name: 'logs' }, { radius: proxy(['Name'], []) }));
  const inventory = new Journal(before.stored);
  expect(await claim({ Name: 'logs' }, { radius: proxy(['Name'], [LOGS]), inventory })).toEqual([LOGS]);

  inventory.engineReported(FILE, [{ id: LOGS }, { id: `${LOGS}-other` }]);
  expect(inventory.entries().map(({ owned }) => owned)).toEqual([true, false]);
});

test('what exists before the first write needs takeOwnership', async () => {
  const radius = proxy(['Name'], [LOGS]);
  await expect(claim({ Name: 'logs' }, { radius })).rejects.toMatchObject({
    reason: 'OwnershipConflict',
    message: expect.stringContaining(`app.bicep:3:10: ${LOGS} exists`),
  });
  expect(await claim({ Name: 'logs' }, { radius, takeOwnership: true })).toEqual([LOGS]);
});

test('what an earlier controller has written is written again, and its origin stays unknown', async () => {
  const inventory = new Journal({ entries: [{ id: LOGS }] });
  expect(await claim({ Name: 'logs' }, { radius: proxy(['Name'], [LOGS]), inventory })).toEqual([]);
});

test('a name of several parts is found', async () => {
  const radius = proxy(['Name', 'Zone'], []);
  expect(await claim({ Zone: 'a', Name: 'logs' }, { radius })).toEqual([`${LOGS}|a`]);
});

test.each([[{}], [{ Name: new Unknown() }], [{ Name: 'a/b' }]])(
  'the properties %j claim nothing',
  async (properties) => {
    expect(await claim(properties, { radius: proxy(['Name'], []) })).toEqual([]);
  },
);

test('a failed read stops the submission', async () => {
  const radius = { ...proxy(['Name'], []), get: () => Promise.reject(new RadiusError(500, 'no answer')) };
  await expect(claim({ Name: 'logs' }, { radius })).rejects.toThrow('no answer');
});
