import { describe, expect, test } from '@jest/globals';
import { Unknown } from '../../arm/value.ts';
import { isEnvironmentId, parseResourceId, resourceId } from '../../radius/ids.ts';
import { failureOf } from '../../base/testing/failure-of.ts';
import { TargetChooser } from './targets.ts';

const env = (name, namespace = 'Applications.Core') =>
  resourceId({ group: 'g', type: `${namespace}/environments`, name });
const app = (name, namespace = 'Applications.Core') =>
  resourceId({ group: 'g', type: `${namespace}/applications`, name });

/** `live` is what Radius has. Each application there is in the environment `old`. */
function chooser({ declared = [], live, named = {}, chosen = {} }) {
  const observer = live && {
    read: async (id) =>
      live.includes(id) ? { record: { properties: { environment: env('old') } } } : undefined,
    environments: async () => live.filter(isEnvironmentId),
  };
  const steps = declared.map((id) => ({ kind: 'resource', id, type: parseResourceId(id).type }));
  return new TargetChooser({ releaseName: 'my.shop', group: 'g', named, chosen, observer }, steps);
}

describe('the environment', () => {
  test.each([
    ['the only one declared', { declared: [env('a'), env('A')], live: [env('b')] }, env('A')],
    ['the only one in the group', { live: [env('b')] }, env('b')],
    [
      'the one chosen before',
      { chosen: { environment: env('b') }, declared: [env('a')], live: [env('b')] },
      env('b'),
    ],
    ['chosen anew when that is gone', { chosen: { environment: env('b') }, live: [env('c')] }, env('c')],
  ])('is %s, which is recorded', async (_name, situation, environment) => {
    const targets = chooser(situation);
    expect([await targets.environment(), targets.chosen]).toEqual([environment, { environment }]);
  });

  test.each([
    ['of either generation', { live: [env('a', 'Radius.Core'), env('b')] }, env('a', 'Radius.Core')],
    ['about to be made', { declared: [env('a')], live: [] }, env('a')],
    ['assumed without a Radius', { declared: [app('x', 'Radius.Core')] }, env('a', 'Radius.Core')],
  ])('that is named may be %s', async (_name, situation, expected) => {
    const targets = chooser({ ...situation, named: { environment: 'a' } });
    expect([await targets.environment(), targets.chosen]).toEqual([expected, {}]);
  });

  test('is unknown without a Radius to ask', async () => {
    expect(await chooser({}).environment()).toBeInstanceOf(Unknown);
  });

  test.each([
    [{ live: [] }, 'waiting', 'has no environment yet'],
    [{ live: [env('a'), env('b')] }, 'waiting', 'has several environments (a, b): set spec.environment'],
    [{ live: [env('b')], named: { environment: 'a' } }, 'waiting', 'waiting for the environment a to exist'],
    [
      { live: [env('a'), env('a', 'Radius.Core')], named: { environment: 'a' } },
      'waiting',
      'to the ID of one',
    ],
    [
      { live: [env('a', 'Radius.Core')], named: { environment: env('a') } },
      'waiting',
      `did you mean ${env('a', 'Radius.Core')}?`,
    ],
    [{ live: [], named: { environment: app('a') } }, 'stalled', 'is neither a name nor an ID'],
  ])('is never guessed, case %#', async (situation, kind, message) => {
    expect(await failureOf(chooser(situation).environment())).toMatchObject({
      kind,
      message: expect.stringContaining(message),
    });
  });
});

describe('the application', () => {
  test.each([
    ['the only one declared', { declared: [app('a')], live: [] }, undefined, app('a'), undefined],
    ['made under the name of the release', { live: [env('e')] }, undefined, app('my-shop'), env('e')],
    [
      'made in the given environment',
      { live: [] },
      env('e', 'Radius.Core'),
      app('my-shop', 'Radius.Core'),
      env('e', 'Radius.Core'),
    ],
    ['not made in a mere label', { live: [env('e')] }, 'production', app('my-shop'), env('e')],
    [
      'made under the given name',
      { live: [env('e')], named: { application: 'n' } },
      undefined,
      app('n'),
      env('e'),
    ],
    [
      'held, in its own environment',
      { chosen: { application: app('h') }, declared: [app('a')], live: [app('h'), env('e')] },
      undefined,
      app('h'),
      env('old'),
    ],
  ])('is %s', async (_name, situation, given, id, madeIn) => {
    const targets = chooser(situation);
    expect(await targets.application(given)).toBe(id);
    expect(targets.implicitApplication?.expand()[0].body().properties.environment).toBe(madeIn);
    expect(targets.chosen.application).toBe(situation.named ? undefined : id);
  });
});
