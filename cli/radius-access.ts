import { Remotes } from '../release/remotes.ts';
import type { World } from '../release/world.ts';
import { RadiusClient } from '../pkg/radius/client.ts';
import { AGGREGATED_PATH } from '../pkg/radius/paths.ts';
import type { Cluster } from './cluster.ts';

/** A Radius elsewhere is reached with the release's own Secret, whose exec plugin must never run on a person's machine. */
export function radiusAccess({ kube, connection }: Cluster): Pick<World, 'kube' | 'radius' | 'remotes'> {
  return {
    kube,
    radius: new RadiusClient({ transport: connection, pathPrefix: AGGREGATED_PATH }),
    remotes: new Remotes({ kube }),
  };
}
