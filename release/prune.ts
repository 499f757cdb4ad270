import { groupOf, type RadiusRelease } from '../api/release.ts';
import { briefly, Failure } from '../pkg/base/failure.ts';
import type { FileTree } from '../pkg/base/source/tree.ts';
import { mayExist } from './bundled-files.ts';
import { authorizeChange } from '../pkg/deploy/access/access.ts';
import type { Inventory } from '../pkg/deploy/inventory/inventory.ts';
import type { Desired, Plan } from '../pkg/deploy/plan/plan.ts';
import { BriefHold, heldBy, type PrunePolicy } from '../pkg/deploy/prune/plan-prune.ts';
import { isObjectId } from '../pkg/kube/object-id.ts';
import { objectKey } from '../pkg/kube/objects.ts';
import { foldedType } from '../pkg/radius/ids.ts';
import { authorityOf } from './authority.ts';
import { mayHideObjects } from '../pkg/render/delegated-objects.ts';
import { nearMissFailures } from './near-misses.ts';
import { isOnItsWay, newcomerHold, siblingHold } from './neighbours.ts';
import type { Policies } from './policy/policies.ts';
import { type Inputs, sourceFor } from './render.ts';
import { retentionOf } from './retain.ts';
import { releasesBeside, type SourceArtifact, type World } from './world.ts';

/** A sibling that has failed on the last commit still renders the next one within seconds. */
const SIBLING_PATIENCE_MS = 10_000;

export interface PruneScope {
  /** A sibling that has not rendered these holds the deletes. */
  artifacts: SourceArtifact[];
  policies?: Policies;
  /**
   * The source, the files that it has selected now, and those of them that may hide Kubernetes objects from all but
   * Radius's engine. Absent when the release itself is being deleted.
   */
  selection?: { tree: FileTree; paths: Set<string>; opaque: Set<string> };
}

export function pruneScope(inputs: Inputs, { rendering, types }: Desired): PruneScope {
  return {
    artifacts: inputs.sources,
    selection: {
      tree: sourceFor(inputs, inputs.release.spec.sourceRef).tree,
      paths: new Set([...rendering.files, ...types].map(({ path }) => path)),
      opaque: new Set(
        rendering.files.flatMap(({ path, deployment }) =>
          deployment?.delegation && mayHideObjects(deployment.expand()) ? path : [],
        ),
      ),
    },
  };
}

/** All that `retain` could apply to: what the release has, and what it is about to make. */
export function idsOf({ declarations }: Plan, inventory: Inventory): string[] {
  return [...declarations.files.keys(), ...inventory.entries().map(({ id }) => id)];
}

/** Each answer rests on the other releases as they are at that moment. */
export function prunePolicy(
  release: RadiusRelease,
  { artifacts, policies, selection }: PruneScope,
  world: World,
  signal: AbortSignal,
): PrunePolicy {
  const retention = retentionOf(release.spec.retain, policies);
  const isFinalizing = selection === undefined;
  return {
    isFinalizing,
    async spare({ id, files = [], formerOwner }) {
      if (selection && !release.spec.prune) return 'prune is off';
      const cause = retention(id);
      if (cause !== undefined) return cause;
      if (isFinalizing && formerOwner !== undefined && !(await mayChange(id, release, world, signal)))
        return "it has another owner's tag, and the service account may not change it";
      for (const path of files) {
        // The engine reports no Kubernetes object, so the file may well still declare this one.
        if (isObjectId(id) && selection?.opaque.has(path)) return `Radius's engine deploys ${path} now`;
        if (selection && !selection.paths.has(path) && (await mayExist(path, release, selection.tree)))
          return `${path} is no longer selected`;
      }
      return undefined;
    },
    async slips(unwanted) {
      const paths = unwanted.flatMap(({ files = [] }) => files);
      return selection ? nearMissFailures(paths, selection.tree) : [];
    },
    async hold() {
      const releases = await releasesBeside(release, world, signal);
      const holdOf = (other: RadiusRelease): string | undefined =>
        siblingHold(release, [other], artifacts) ?? newcomerHold(release, [other], isFinalizing);
      const holders = releases.filter((other) => holdOf(other) !== undefined);
      const [lasting] = holders.flatMap((other) =>
        isOnItsWay(other, artifacts) ? [] : (holdOf(other) ?? []),
      );
      if (lasting !== undefined) return briefly(heldBy(lasting), SIBLING_PATIENCE_MS);
      return holders[0] && new BriefHold(objectKey(holders[0].metadata));
    },
    async inventoriedTypes() {
      const releases = [release, ...(await releasesBeside(release, world, signal))];
      const entries = releases.flatMap(({ status }) => status?.inventory?.entries ?? []);
      return new Set(entries.map(({ id }) => foldedType(id)));
    },
  };
}

/**
 * A deleted release needs no permission for what carries its own tag. That it has taken over anything else rests on
 * its status alone, which whoever administers its namespace can write.
 */
async function mayChange(
  id: string,
  release: RadiusRelease,
  world: World,
  signal: AbortSignal,
): Promise<boolean> {
  try {
    await authorizeChange(id, { authority: authorityOf(release, world, signal), group: groupOf(release) });
    return true;
  } catch (error) {
    if (error instanceof Failure) return false;
    throw error;
  }
}
