// The controller looks for a clash of names just before each write, when what the resource rests on is in Radius.
// A preview has written nothing, so it makes the same check against the records that the plan would leave.
import { UNKNOWN_MASK } from '../../arm/value.ts';
import type { Failure } from '../../base/failure.ts';
import { digObject, digString } from '../../base/json/json.ts';
import { hasStatus } from '../../kube/client.ts';
import { hasOwnNamespace } from '../../radius/ids.ts';
import { applicationNamespace } from '../../radius/namespaces.ts';
import { Observer } from '../../radius/observer.ts';
import type { WorkloadKey } from '../../workloads/workload.ts';
import { reserveName } from '../plan/name-clashes.ts';
import { knownBody } from '../plan/compare/assess.ts';
import type { Round } from '../plan/context.ts';
import { stepFailure } from '../plan/failures.ts';
import type { Action, Write } from '../plan/plan.ts';

/** The writes that the controller would refuse, because they would overwrite another resource's objects. */
export async function findClashes(actions: Action[], round: Round): Promise<Map<Action, Failure>> {
  const writes = actions.filter(
    (action): action is Write => action.kind === 'write' || action.kind === 'deferred',
  );
  const observer = await observerAfter(writes, round);
  // Whoever may not read a Deployment has to suppose that it exists. Radius's records then say whose it is.
  const read = async (key: WorkloadKey): Promise<object | undefined> =>
    round.workloads?.read(key).catch((error: unknown) => {
      if (hasStatus(error, 403)) return {};
      throw error;
    });

  const clashes = new Map<Action, Failure>();
  for (const write of writes) {
    const body = knownBody(write.assessment);
    if (digString(body, 'properties', 'environment') === UNKNOWN_MASK) continue;
    try {
      (await reserveName(write, body, { observer, workloads: { read } }))();
    } catch (error) {
      clashes.set(write, stepFailure(write.node, error, observer.signal));
    }
  }
  return clashes;
}

async function observerAfter(writes: Write[], round: Round): Promise<Observer> {
  const observer = new Observer(round.observer.radius, round.observer.signal);
  for (const { id, assessment } of writes) {
    const body = knownBody(assessment);
    const namespace = hasOwnNamespace(id)
      ? await applicationNamespace(id, body, round.propertiesOf)
      : undefined;
    const properties = {
      ...digObject(body, 'properties'),
      ...(namespace && { status: { compute: { namespace } } }),
    };
    observer.learn(id, { record: { ...body, id, properties }, etag: undefined });
  }
  return observer;
}
