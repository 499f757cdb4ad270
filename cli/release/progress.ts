import { ROLLBACK_REQUEST } from '../../api/names.ts';
import { ConditionType } from '../../api/reasons.ts';
import { RECONCILE_ANNOTATION } from '../../pkg/flux/sources.ts';
import type { KubeObject } from '../../pkg/kube/objects.ts';
import { type Condition, findCondition } from '../../pkg/runtime/conditions.ts';

/** A release or a source. */
export interface Reconciled extends KubeObject {
  spec?: { suspend?: boolean };
  status?: { conditions?: Condition[]; lastHandledReconcileAt?: string };
}

export interface Progress {
  /** `unseen`: the status says nothing yet about the present spec and request. */
  state: 'unseen' | 'working' | 'retrying' | 'unapproved' | 'ready' | 'failed';
  message: string;
}

/** Reads conditions as kstatus does, and believes none that answers an earlier spec or request. */
export function progressOf({ metadata, spec, status }: Reconciled): Progress {
  // The controller does answer a rollback of a suspended release.
  if (spec?.suspend && metadata.annotations?.[ROLLBACK_REQUEST] === undefined)
    return { state: 'failed', message: 'it has been suspended' };
  const holds = (type: string): boolean => findCondition(status?.conditions, type)?.status === 'True';
  const ready = findCondition(status?.conditions, ConditionType.Ready);
  if (ready === undefined || ready.observedGeneration !== metadata.generation)
    return { state: 'unseen', message: '' };
  if (ready.status === 'Unknown') return { state: 'working', message: ready.message };

  const requestedAt = metadata.annotations?.[RECONCILE_ANNOTATION];
  if (requestedAt !== undefined && requestedAt !== status?.lastHandledReconcileAt)
    return { state: 'unseen', message: '' };
  const isReconciling = holds(ConditionType.Reconciling);
  if (ready.status === 'True')
    return isReconciling ? { state: 'working', message: '' } : { state: 'ready', message: '' };
  if (['ApprovalRequired', 'Frozen'].includes(ready.reason))
    return { state: 'unapproved', message: ready.message };
  const isFinal = holds(ConditionType.Stalled) || !isReconciling;
  return { state: isFinal ? 'failed' : 'retrying', message: `${ready.reason}: ${ready.message}` };
}
