// This folder turns a RadiusRelease into calls of pkg/. The controller and `flux radius diff` share it.
import type { Compiler } from '../pkg/bicep/compiler.ts';
import type { Artifact } from '../pkg/flux/sources.ts';
import type { KubeClient } from '../pkg/kube/client.ts';
import type { RadiusApi } from '../pkg/radius/api.ts';
import type { Limits } from '../pkg/base/limits.ts';
import type { Rollouts } from '../pkg/workloads/rollouts.ts';
import type { RadiusRelease, SourceName } from '../api/release.ts';
import type { Targeting } from '../api/target.ts';
import type { Identity } from './identity.ts';
import { type Remote, type Remotes, routeOf } from './remotes.ts';
import type { Trust } from './trust.ts';

/** What a release is rendered and planned against. */
export interface World {
  identity: Identity;
  kube: KubeClient;
  /** The controller's own Radius. `targetOf` gives the one that an object names. */
  radius: RadiusApi;
  remotes: Remotes;
  trust: Trust;
  compiler: Compiler;
  /** The controller's. Without them, the defaults hold. */
  limits?: Limits;
  /** Those of its own cluster, if it watches that. */
  rollouts?: Rollouts;
  /** All of them, whichever Radius they deploy to. */
  releases(signal: AbortSignal): Promise<RadiusRelease[]>;
}

export interface SourceArtifact extends SourceName {
  artifact: Artifact;
}

/** The Radius that an object writes to, and the cluster of its workloads. */
export function targetOf(object: Targeting, world: Pick<World, 'kube' | 'radius' | 'remotes'>): Remote {
  const remote = routeOf(object) === '' ? undefined : world.remotes.of(object);
  return (
    remote ?? {
      radius: world.radius,
      cluster: world.kube,
      open: () => Promise.resolve({ secrets: [] }),
    }
  );
}

/** The releases that deploy to the same Radius as this one. To any other, an ID means another resource. */
export async function releasesBeside(
  release: RadiusRelease,
  world: World,
  signal: AbortSignal,
): Promise<RadiusRelease[]> {
  const all = await world.releases(signal);
  return all.every((other) => routeOf(other) === routeOf(release))
    ? all
    : world.remotes.sharing(release, all, signal);
}
