// Keeps the inventory up to date with what Radius's engine writes.
import { CORE_API_VERSION, parseResourceId } from '../../radius/ids.ts';
import type { Observer } from '../../radius/observer.ts';
import type { RenderedFile } from '../../render/render.ts';
import type { Journal } from '../inventory/journal.ts';
import type { Context } from '../plan/context.ts';
import { type EngineAccess, followDeployment } from './engine/submission.ts';

/** Enters IDs that the engine has reported for a file. Returns whether any was new. */
export async function recordReported(
  path: string,
  ids: string[],
  observer: Observer,
  journal: Journal,
  departing?: boolean,
): Promise<boolean> {
  const addresses = ids.map(async (id) =>
    parseResourceId(id) ? observer.address(id) : { id, apiVersion: CORE_API_VERSION },
  );
  return journal.engineReported(path, await Promise.all(addresses), departing);
}

/** Waits for a submission that an earlier run did not see the end of, and learns what it wrote. */
export async function finishSubmission(
  path: string,
  { observer, group }: Context,
  journal: Journal,
  { until, departing }: { until?: AbortSignal; departing?: boolean },
): Promise<void> {
  const name = journal.delegations.get(path)?.submission;
  if (name === undefined) return;
  const engine: EngineAccess = {
    radius: observer.radius,
    group,
    signal: observer.signal,
    until,
    async onProgress(operations) {
      const ids = operations.map(({ id }) => id);
      await recordReported(path, ids, observer, journal, departing);
    },
  };
  const ending = await followDeployment(name, engine);
  if (ending.kind === 'succeeded') await recordReported(path, ending.resources, observer, journal, departing);
  for (const id of journal.delegations.get(path)?.resources ?? []) observer.forget(id);
  journal.submissionEnded(path);
}

/** Drops the records of the files that are not delegated any more. What only they wrote is then departing. */
export async function closeDelegations(
  files: RenderedFile[],
  context: Context,
  journal: Journal,
  until?: AbortSignal,
): Promise<void> {
  const current = files.flatMap(({ path, delegationReason }) => (delegationReason === undefined ? [] : path));
  for (const path of [...journal.delegations.keys()].filter((each) => !current.includes(each))) {
    await finishSubmission(path, context, journal, { until, departing: true });
    journal.delegationClosed(path);
  }
}
