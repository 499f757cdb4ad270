// Keeps the inventory abreast of what Radius's engine writes.
import { type EngineAccess, followDeployment } from './engine/submission.ts';
import { CORE_API_VERSION, foldId, parseResourceId } from '../../radius/ids.ts';
import type { RenderedFile } from '../../render/render.ts';
import type { Context } from '../plan/context.ts';

/** Enters IDs that the engine has reported for a file. Returns whether any was new. */
export async function recordReported(
  path: string,
  ids: string[],
  { inventory, observer }: Context,
): Promise<boolean> {
  const known = new Set(inventory.handOffs.get(path)?.resources?.map(foldId));
  const wasMissing = ids.some((id) => !inventory.get(id));
  for (const id of ids) {
    const apiVersion = parseResourceId(id) ? (await observer.address(id)).apiVersion : CORE_API_VERSION;
    const entry = inventory.get(id) ?? { id, apiVersion };
    inventory.set({ ...entry, files: [...new Set([...(entry.files ?? []), path])].sort() });
  }
  const fresh = ids.filter((id) => !known.has(foldId(id)));
  const record = inventory.handOffs.get(path);
  inventory.handOffs.set(path, { ...record, path, resources: [...(record?.resources ?? []), ...fresh] });
  return wasMissing;
}

/** Waits for a submission that an earlier run did not see the end of, and learns what it wrote. */
export async function finishSubmission(path: string, context: Context): Promise<void> {
  const { inventory, observer, group } = context;
  const name = inventory.handOffs.get(path)?.submission;
  if (name === undefined) return;
  const engine: EngineAccess = {
    radius: observer.radius,
    group,
    signal: observer.signal,
    async onProgress(operations) {
      const ids = operations.map(({ id }) => id);
      await recordReported(path, ids, context);
    },
  };
  const ending = await followDeployment(name, engine);
  if (ending.kind === 'succeeded') await recordReported(path, ending.resources, context);
  const { resources = [] } = inventory.handOffs.get(path) ?? {};
  for (const id of resources) observer.forget(id);
  inventory.handOffs.set(path, { path, resources });
}

/** Drops the records of the files that are not handed off any more. What only they wrote is then departing. */
export async function closeDelegations(files: RenderedFile[], context: Context): Promise<void> {
  const current = files.flatMap(({ path, delegationReason }) => (delegationReason === undefined ? [] : path));
  const { inventory } = context;
  for (const path of [...inventory.handOffs.keys()].filter((each) => !current.includes(each))) {
    const before = new Set(inventory.entries().map(({ id }) => id));
    try {
      await finishSubmission(path, context);
    } finally {
      for (const { id } of inventory.entries())
        if (!before.has(id)) inventory.update(id, { departing: true });
    }
    inventory.handOffs.delete(path);
  }
}
