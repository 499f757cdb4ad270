import type { RadiusRelease } from '../../api/release.ts';
import { RADIUS_RELEASE } from '../../api/names.ts';
import { INVENTORY_VERSION } from '../../api/release-status.ts';
import type { Cluster } from '../cluster.ts';
import { getRelease } from '../release/find.ts';
import { type Choice, type Proposal, readProposal } from '../review/proposal.ts';
import { afterApply, variableWarnings } from './merge.ts';

export interface Subject {
  /** Its release has the status that the cluster's has. */
  proposal: Proposal;
  notes: string[];
  warnings: string[];
}

/** The release to compare: the cluster's, or what the files would make of that. */
export async function readSubject(
  cluster: Cluster,
  choice: Choice,
  files: string[] | undefined,
): Promise<Subject> {
  const written = files && (await readProposal(files, choice));
  if (!written?.manifest) {
    const release = readable(await getRelease(cluster, choice.name ?? ''));
    return { proposal: { release, manifests: [] }, notes: [], warnings: [] };
  }
  const { release, manifest } = written;
  const live = await cluster.kube.get<RadiusRelease>(RADIUS_RELEASE, release.metadata, cluster.signal);
  return {
    proposal: live ? { ...written, release: afterApply(release, manifest, readable(live)) } : written,
    notes: live
      ? []
      : [`the release is new: the namespace ${release.metadata.namespace} has none of this name`],
    warnings: variableWarnings(manifest, live),
  };
}

function readable(release: RadiusRelease): RadiusRelease {
  if ((release.status?.inventory?.version ?? INVENTORY_VERSION) <= INVENTORY_VERSION) return release;
  throw new Error('the controller is newer than this program: upgrade the plugin');
}
