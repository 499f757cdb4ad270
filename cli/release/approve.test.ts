import { expect, jest, test } from '@jest/globals';
import { APPROVED_PLAN, FREEZE_OVERRIDE, RADIUS_RELEASE } from '../../api/names.ts';
import { approve } from './approve.ts';

const freeze = { id: 'freeze-1' };
const pendingPlan = { id: 'plan-1', summary: 'delete A.B/c/db' };

/** Returns what the command writes to the annotations of the plan and of the freeze. */
async function annotationsOf(status, flags) {
  const conditions = [{ type: 'Ready', status: 'True' }];
  const release = { metadata: { name: 'shop' }, spec: {}, status: { conditions, ...status } };
  const kube = { get: () => Promise.resolve(release), patch: jest.fn() };
  const quiet = [process.stdout, process.stderr].map((each) =>
    jest.spyOn(each, 'write').mockReturnValue(true),
  );
  await approve({ kube, kind: RADIUS_RELEASE, namespace: 'apps' }, 'shop', flags).finally(() => {
    for (const spy of quiet) spy.mockRestore();
  });
  const { annotations } = kube.patch.mock.calls[0][2].body.metadata;
  return [annotations[APPROVED_PLAN], annotations[FREEZE_OVERRIDE]];
}

test.each([
  [{}, ['plan-1', undefined]],
  [{ overrideFreeze: true }, [undefined, 'freeze-1']],
  [{ overrideFreeze: true, plan: 'plan-1' }, ['plan-1', 'freeze-1']],
])('with a plan and a freeze, %j lets through only %j', async (flags, annotations) => {
  expect(await annotationsOf({ freeze, pendingPlan }, flags)).toEqual(annotations);
});

test.each([
  [{ freeze }, {}, '--override-freeze lets its revision go out'],
  [{ pendingPlan }, { overrideFreeze: true }, 'has no change that waits for a freeze'],
  [{ freeze, pendingPlan }, { overrideFreeze: true, plan: 'plan-0' }, 'is plan-1, not plan-0'],
])('with %j, %j is refused', async (status, flags, message) => {
  await expect(annotationsOf(status, flags)).rejects.toThrow(message);
});
