import type { JsonObject } from '../base/json/json.ts';
import { DEPLOYMENT, type KubeObject, type ResourceKind } from '../kube/objects.ts';
import { outputObjects } from '../radius/recipes/outputs.ts';

export const WORKLOAD_KINDS: ResourceKind[] = [
  DEPLOYMENT,
  { apiVersion: 'apps/v1', kind: 'StatefulSet', plural: 'statefulsets' },
  { apiVersion: 'apps/v1', kind: 'DaemonSet', plural: 'daemonsets' },
];

/** A Kubernetes object that runs pods. */
export interface Workload extends KubeObject {
  spec?: JsonObject;
  status?: JsonObject;
}

export type Pod = Workload;

/** Radius and its recipes give a workload the name of its resource, and put that in this label too. */
export const RESOURCE_LABEL = 'radapp.io/resource';
/** The annotation of a pod template that `kubectl rollout restart` writes. */
export const RESTARTED_AT = 'kubectl.kubernetes.io/restartedAt';
/** With more, the URL of a list could be too long for a proxy. */
export const NAMES_PER_LIST = 100;

export function resourceSelector(wanted: { name: string }[]): string {
  return `${RESOURCE_LABEL} in (${[...new Set(wanted.map(({ name }) => name))].join(',')})`;
}

/** `Kind/namespace/name` */
export type WorkloadKey = string;

export function parseWorkloadKey(key: WorkloadKey): { kind: ResourceKind; namespace: string; name: string } {
  const [kind, namespace = '', name = ''] = key.split('/');
  return { kind: WORKLOAD_KINDS.find((each) => each.kind === kind) ?? DEPLOYMENT, namespace, name };
}

/** The workloads among a Radius resource's outputs. */
export function workloadsOf(record: JsonObject | undefined): WorkloadKey[] {
  const keys = outputObjects(record).flatMap(({ kind: written, namespace, name }) => {
    const kind = WORKLOAD_KINDS.find((each) => each.kind.toLowerCase() === written);
    return kind && namespace ? [`${kind.kind}/${namespace}/${name}`] : [];
  });
  // A Terraform recipe's own list of resources may repeat what Radius has found in its state.
  return [...new Set(keys)];
}
