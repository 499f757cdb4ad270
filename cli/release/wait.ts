import { isRelease } from '../../api/release.ts';
import type { ObjectName, ResourceKind } from '../../pkg/kube/objects.ts';
import { sleep } from '../../pkg/base/time.ts';
import type { Cluster } from '../cluster.ts';
import { log } from '../output.ts';
import type { Managed } from './find.ts';
import { type Progress, progressOf, type Reconciled } from './progress.ts';

const POLL_MS = 250;

/** Prints each new message until the object is ready. It throws as soon as waiting cannot help. */
export async function waitUntilReady<T extends Reconciled>(
  { kube, signal }: Cluster,
  kind: ResourceKind,
  name: ObjectName,
): Promise<T> {
  const label = `${kind.kind} ${name.name}`;
  const shown = new Set(['']);
  let latest: Progress | undefined;
  log.waiting(`waiting for ${label} reconciliation`);
  try {
    for (;;) {
      const object = await kube.get<T>(kind, name, signal);
      if (object === undefined) throw new Error(`${label} has been deleted`);
      latest = progressOf(object);
      const { state, message } = latest;
      if (state === 'ready') return object;
      if (state === 'unapproved') throw new Error(`${label} is not ready: ${message}`);
      if (state === 'failed') throw new Error(`${label} reconciliation failed: ${message}`);
      if (!shown.has(message)) (state === 'retrying' ? log.warning : log.waiting)(message);
      shown.add(message);
      await sleep(POLL_MS, signal);
    }
  } catch (error) {
    if (signal.aborted && latest) log.failure(`${label} is not ready: ${whyNotReady(latest)}`);
    throw error;
  }
}

/** Waits, then prints the revision and what the compiler warned of. */
export async function waitForRelease(cluster: Cluster, name: ObjectName): Promise<void> {
  const object = await waitUntilReady<Managed>(cluster, cluster.kind, name);
  const status = isRelease(object) ? object.status : undefined;
  const ofFiles = status?.deployments?.flatMap(({ warnings = [] }) => warnings) ?? [];
  for (const warning of new Set([...(status?.warnings ?? []), ...ofFiles])) log.warning(warning);
  log.success(`${cluster.kind.kind} ${name.name} is ready`);
  if (status) log.success(`applied revision ${status.lastAppliedRevision ?? ''}`);
}

function whyNotReady({ state, message }: Progress): string {
  if (state === 'unseen') return 'its controller has not answered; flux radius check shows whether it runs';
  return message || 'its controller is still at work';
}
