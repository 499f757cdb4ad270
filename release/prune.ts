import picomatch from 'picomatch';
import type { RadiusRelease } from '../api/release.ts';
import { isObjectId } from '../pkg/kube/object-id.ts';
import type { Change, Context } from '../pkg/deploy/plan/context.ts';
import type { InventoryEntry } from '../pkg/deploy/inventory/inventory.ts';
import { prune } from '../pkg/deploy/prune/prune.ts';
import { shortId } from '../pkg/radius/ids.ts';
import type { Failure } from '../pkg/base/failure.ts';
import type { FileTree } from '../pkg/base/source/tree.ts';
import { declaredElsewhere, siblingHold } from './neighbours.ts';
import { releasesBeside, type SourceArtifact, type World } from './world.ts';

export interface PruneInputs extends Context {
  changes: Change[];
  artifacts: SourceArtifact[];
  /** The source and the files that it has selected now. Absent when the release itself is being deleted. */
  selection?: { tree: FileTree; paths: Set<string>; delegated: Set<string> };
  /** Whether an approved plan covers a delete. By default all are free. */
  mayDelete?: (id: string) => boolean;
}

/** Applies the release's policies to what has left it. */
export async function pruneRelease(
  release: RadiusRelease,
  inputs: PruneInputs,
  world: World,
): Promise<Failure[]> {
  const { inventory, selection, artifacts } = inputs;
  if (!inventory.entries().some(({ departing }) => departing)) return [];
  const releases = await releasesBeside(release, world, inputs.observer.signal);
  const isRetained = picomatch(release.spec.retain ?? [], { flags: 'is', dot: true });

  async function spare({ id, files = [] }: InventoryEntry): Promise<string | undefined> {
    if (selection && !release.spec.prune) return 'prune is off';
    if (isRetained(shortId(id))) return 'retain keeps it';
    for (const path of files) {
      // The engine reports no Kubernetes object, so the file may well still declare this one.
      if (isObjectId(id) && selection?.delegated.has(path)) return `Radius's engine deploys ${path} now`;
      if (selection && !selection.paths.has(path) && (await selection.tree.file(path)))
        return `${path} is no longer selected`;
    }
    return undefined;
  }

  return prune({
    ...inputs,
    spare,
    heir: declaredElsewhere(release, releases),
    hold: (ids) =>
      ids.every((id) => inputs.mayDelete?.(id) ?? true)
        ? siblingHold(release, releases, artifacts)
        : 'no approved plan lists it',
    isFinal: selection === undefined,
  });
}
