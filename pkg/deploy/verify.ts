import { shortId } from '../radius/ids.ts';
import type { Context } from './plan/context.ts';

export interface Ailment {
  /** The parameter files of the resource. */
  files: string[];
  /** Names the resource, the workload and, where one is to blame, the pod. */
  message: string;
  /** Waiting will not help. */
  isHopeless: boolean;
}

/** Radius's verdict on a rollout is wrong in both directions, so the workloads themselves are asked. */
export async function verify({ inventory, workloads }: Context): Promise<Ailment[]> {
  const checks = inventory
    .entries()
    .filter(({ departing }) => !departing)
    .flatMap(({ id, files = [], workloads: own = [] }) =>
      own.map(async ({ key }): Promise<Ailment[]> => {
        const trouble = await workloads.trouble(key);
        return trouble
          ? [{ files, message: `${shortId(id)}: ${key}: ${trouble.message}`, isHopeless: trouble.isHopeless }]
          : [];
      }),
    );
  return (await Promise.all(checks)).flat();
}
