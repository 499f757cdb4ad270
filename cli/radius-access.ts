import { Remotes } from '../release/remotes.ts';
import type { Setting } from '../release/authority.ts';
import { FULL_TRUST } from '../release/trust.ts';
import { RadiusClient } from '../pkg/radius/client/client.ts';
import { AGGREGATED_PATH } from '../pkg/radius/paths.ts';
import type { Cluster } from './cluster.ts';

/** A Radius elsewhere is reached with the release's own Secret, whose exec plugin must never run on a person's machine. */
export function radiusAccess({ kube, connection }: Cluster): Setting {
  return {
    kube,
    radius: new RadiusClient({ transport: connection, pathPrefix: AGGREGATED_PATH }),
    remotes: new Remotes({ kube }),
    // Few people may read the controller's flags, so only an account that a release names is checked.
    trust: FULL_TRUST,
  };
}
