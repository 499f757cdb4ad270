// How far kustomize-controller has come with a revision, as a Kustomization's status tells it.
import type { KubeObject, ObjectName, ResourceKind } from '../kube/objects.ts';
import { type Condition, findCondition } from '../runtime/conditions.ts';
import type { SourceKind } from './sources.ts';

const GROUP = 'kustomize.toolkit.fluxcd.io';

export const KUSTOMIZATION: ResourceKind = {
  apiVersion: `${GROUP}/v1`,
  kind: 'Kustomization',
  plural: 'kustomizations',
};

export interface Kustomization extends KubeObject {
  metadata: KubeObject['metadata'] & { namespace: string };
  spec: {
    sourceRef: ObjectName & { kind: SourceKind };
    interval: string;
    timeout?: string;
    suspend?: boolean;
    wait?: boolean;
    healthChecks?: (ObjectName & { kind: string })[];
    dependsOn?: ObjectName[];
  };
  status?: { conditions?: Condition[]; lastAppliedRevision?: string; lastAttemptedRevision?: string };
}

/**
 * What has become of `lastAttemptedRevision`. While it is `checking`, and if it is `unhealthy`, all its objects
 * have been applied, although `lastAppliedRevision` still names an earlier one.
 */
export type Phase = 'applying' | 'checking' | 'ready' | 'unhealthy' | 'waiting' | 'failed';

export function phaseOf({ status }: Kustomization): Phase {
  const ready = findCondition(status?.conditions, 'Ready');
  if (ready === undefined) return 'waiting';
  if (ready.status === 'True') return 'ready';
  if (ready.status === 'Unknown') {
    // A check that was cancelled leaves its condition behind, so only the message tells which revision it is about.
    const healthy = findCondition(status?.conditions, 'Healthy');
    const isChecking =
      healthy?.status === 'Unknown' && healthy.message.includes(status?.lastAttemptedRevision ?? '');
    return isChecking ? 'checking' : 'applying';
  }
  if (['HealthCheckFailed', 'HealthCheckCanceled'].includes(ready.reason)) return 'unhealthy';
  return ready.reason === 'DependencyNotReady' ? 'waiting' : 'failed';
}

export function sourceOf({ metadata, spec }: Kustomization): Required<Kustomization['spec']['sourceRef']> {
  const { kind, namespace = metadata.namespace, name } = spec.sourceRef;
  return { kind, namespace, name };
}

/** The Kustomization that has applied an object, by the labels that kustomize-controller puts on it. */
export function applierOf({ metadata: { labels = {} } }: KubeObject): Required<ObjectName> | undefined {
  const [namespace, name] = [labels[`${GROUP}/namespace`], labels[`${GROUP}/name`]];
  return namespace && name ? { namespace, name } : undefined;
}

export function isAppliedBy(object: KubeObject, { metadata }: Kustomization): boolean {
  const applier = applierOf(object);
  return applier?.namespace === metadata.namespace && applier.name === metadata.name;
}

/** Whether its health check covers an object. With `wait`, kustomize-controller ignores `healthChecks`. */
export function checksHealthOf(kustomization: Kustomization, kind: string, object: KubeObject): boolean {
  const { wait, healthChecks = [] } = kustomization.spec;
  if (wait) return isAppliedBy(object, kustomization);
  const { namespace, name } = object.metadata;
  return healthChecks.some(
    (each) => each.kind === kind && each.namespace === namespace && each.name === name,
  );
}

/** Without its inventory, its patches and its failures' messages, which are large and may quote secrets. */
export function withProgressOnly({ metadata, spec, status }: Kustomization): Kustomization {
  const { namespace, name, uid, resourceVersion, deletionTimestamp, labels } = metadata;
  const { sourceRef, interval, timeout, suspend, wait, healthChecks, dependsOn } = spec;
  const { conditions, lastAppliedRevision, lastAttemptedRevision } = status ?? {};
  return {
    metadata: { namespace, name, uid, resourceVersion, deletionTimestamp, labels },
    spec: { sourceRef, interval, timeout, suspend, wait, healthChecks, dependsOn },
    status: {
      conditions: conditions?.map((each) => (each.status === 'False' ? { ...each, message: '' } : each)),
      lastAppliedRevision,
      lastAttemptedRevision,
    },
  };
}
