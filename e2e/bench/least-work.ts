// The requests that the rules of the core demand of any change to a release, sent with no controller.
import { RADIUS_RELEASE } from '../../api/names.ts';
import type { RadiusRelease } from '../../api/release.ts';
import { StatusWriter } from '../../pkg/runtime/status-writer.ts';
import { Workloads } from '../../pkg/workloads/workloads.ts';
import type { Applications } from './applications.ts';
import { timed } from './samples.ts';

/** In milliseconds. */
export interface LeastWork {
  resources: number;
  workloads: number;
  status: number;
}

export async function timeLeastWork(applications: Applications, name: string): Promise<LeastWork> {
  const { kube, signal } = applications.s.cluster;
  const release = await kube.get<RadiusRelease>(
    RADIUS_RELEASE,
    { namespace: applications.s.name, name },
    signal,
  );
  if (release?.status?.inventory === undefined) throw new Error(`the release ${name} has deployed nothing`);
  const keys = release.status.inventory.entries.flatMap(({ workloads = [] }) =>
    workloads.map(({ key }) => key),
  );
  const workloads = new Workloads(kube, signal);
  // The controller replaces the warnings in its next run, and a change of them starts none.
  const status = { ...release.status, warnings: ['written by the benchmark'] };
  return {
    resources: await applications.listAll(),
    workloads: await timed(() => {
      workloads.readAsLists(keys);
      workloads.expectTroubles(keys);
      return Promise.all(keys.map((key) => workloads.trouble(key)));
    }),
    status: await timed(() => new StatusWriter(kube, RADIUS_RELEASE, release).write(status)),
  };
}
