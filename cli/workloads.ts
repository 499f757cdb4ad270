import type { KubeObject } from '../pkg/kube/objects.ts';

export interface Deployment extends KubeObject {
  spec: { replicas?: number; template: { spec: { containers: { image?: string; args?: string[] }[] } } };
  status?: { readyReplicas?: number };
}

/** As in `2/3 ready`. */
export function readiness({ spec, status }: Deployment): string {
  return `${status?.readyReplicas ?? 0}/${spec.replicas ?? 1} ready`;
}

export function imageOf({ spec }: Deployment): string {
  return spec.template.spec.containers[0]?.image ?? '';
}
