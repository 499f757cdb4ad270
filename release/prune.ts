import picomatch from 'picomatch';
import type { RadiusRelease } from '../api/release.ts';
import type { FileTree } from '../pkg/base/source/tree.ts';
import type { Desired } from '../pkg/deploy/plan/plan.ts';
import type { PrunePolicy } from '../pkg/deploy/prune/plan-prune.ts';
import { isObjectId } from '../pkg/kube/object-id.ts';
import { foldedType, shortId } from '../pkg/radius/ids.ts';
import { newcomerHold, siblingHold } from './neighbours.ts';
import { type Inputs, sourceFor } from './render.ts';
import { releasesBeside, type SourceArtifact, type World } from './world.ts';

export interface PruneScope {
  /** A sibling that has not rendered these holds the deletes. */
  artifacts: SourceArtifact[];
  /** The source and the files that it has selected now. Absent when the release itself is being deleted. */
  selection?: { tree: FileTree; paths: Set<string>; delegated: Set<string> };
}

export function pruneScope(inputs: Inputs, { rendering, types }: Desired): PruneScope {
  return {
    artifacts: inputs.sources,
    selection: {
      tree: sourceFor(inputs, inputs.release.spec.sourceRef).tree,
      paths: new Set([...rendering.files, ...types].map(({ path }) => path)),
      delegated: new Set(
        rendering.files.flatMap(({ path, delegationReason }) => (delegationReason ? path : [])),
      ),
    },
  };
}

/** Each answer rests on the other releases as they are at that moment. */
export function prunePolicy(
  release: RadiusRelease,
  { artifacts, selection }: PruneScope,
  world: World,
  signal: AbortSignal,
): PrunePolicy {
  const isRetained = picomatch(release.spec.retain ?? [], { flags: 'is', dot: true });
  const isFinal = selection === undefined;
  return {
    isFinal,
    async spare({ id, files = [] }) {
      if (selection && !release.spec.prune) return 'prune is off';
      if (isRetained(shortId(id))) return 'retain keeps it';
      for (const path of files) {
        // The engine reports no Kubernetes object, so the file may well still declare this one.
        if (isObjectId(id) && selection?.delegated.has(path)) return `Radius's engine deploys ${path} now`;
        if (selection && !selection.paths.has(path) && (await selection.tree.file(path)))
          return `${path} is no longer selected`;
      }
      return undefined;
    },
    async hold() {
      const releases = await releasesBeside(release, world, signal);
      return siblingHold(release, releases, artifacts) ?? newcomerHold(release, releases, isFinal);
    },
    async inventoriedTypes() {
      const releases = [release, ...(await releasesBeside(release, world, signal))];
      const entries = releases.flatMap(({ status }) => status?.inventory?.entries ?? []);
      return new Set(entries.map(({ id }) => foldedType(id)));
    },
  };
}
