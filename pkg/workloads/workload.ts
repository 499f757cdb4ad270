import { digArray, digString, type JsonObject } from '../base/json/json.ts';
import { DEPLOYMENT, type KubeObject, type ResourceKind } from '../kube/objects.ts';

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

/** `Kind/namespace/name` */
export type WorkloadKey = string;

export function parseWorkloadKey(key: WorkloadKey): { kind: ResourceKind; namespace: string; name: string } {
  const [kind, namespace = '', name = ''] = key.split('/');
  return { kind: WORKLOAD_KINDS.find((each) => each.kind === kind) ?? DEPLOYMENT, namespace, name };
}

const OUTPUT_ID = /^\/planes\/kubernetes\/local\/namespaces\/([^/]+)\/providers\/apps\/([^/]+)\/([^/]+)$/i;

/** The workloads among a Radius resource's outputs. */
export function workloadsOf(record: JsonObject | undefined): WorkloadKey[] {
  return digArray(record, 'properties', 'status', 'outputResources').flatMap((output) => {
    const [, namespace, written, name] = OUTPUT_ID.exec(digString(output, 'id') ?? '') ?? [];
    const kind = WORKLOAD_KINDS.find((each) => each.kind.toLowerCase() === written?.toLowerCase());
    return kind && namespace && name ? [`${kind.kind}/${namespace}/${name}`] : [];
  });
}
