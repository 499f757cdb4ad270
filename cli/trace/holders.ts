// Which release has a resource, or has made a Kubernetes object. It needs no label of ours, since adding one would restart pods.
import pLimit from 'p-limit';
import { RADIUS_RELEASE } from '../../api/names.ts';
import type { RadiusRelease } from '../../api/release.ts';
import type { InventoryEntry } from '../../pkg/deploy/inventory/inventory.ts';
import { containerWorkload } from '../../pkg/deploy/plan/container-workload.ts';
import { objectId } from '../../pkg/kube/object-id.ts';
import { foldedName, foldedType, foldId, parseResourceId } from '../../pkg/radius/ids.ts';
import type { Observer } from '../../pkg/radius/observer.ts';
import { outputObjects } from '../../pkg/radius/recipes/outputs.ts';
import { routeOf } from '../../release/remotes.ts';
import type { Link } from './lineage.ts';

export interface Holder {
  release: RadiusRelease;
  /** It is absent for what the release has written itself, such as its outputs. */
  entry?: InventoryEntry;
}

/** Radius puts the name of a container on all that it makes for it. */
const RESOURCE_LABEL = 'radapp.io/resource';
const CONCURRENT_READS = 8;

/** `written` is an ID, or `type/name` with the type in full or as its last part, which may be in the singular. */
export function holdersOfResource(releases: RadiusRelease[], written: string): Required<Holder>[] {
  const wanted = foldId(written);
  const type = wanted.slice(0, wanted.lastIndexOf('/'));
  const hasType = (id: string): boolean =>
    [foldedType(id), foldedType(id).split('/')[1]].some((each) => each === type || each === `${type}s`);
  return entriesOf(releases).filter(
    ({ entry: { id } }) => foldId(id) === wanted || (foldedName(id) === foldedName(wanted) && hasType(id)),
  );
}

/** Those that the releases' statuses show. It needs no access to Radius, and covers workloads and declared objects. */
export function holdersByInventory(releases: RadiusRelease[], links: Link[]): Holder[] {
  const owner = links.find(({ kind }) => kind === RADIUS_RELEASE.kind);
  const release = releases.find(
    ({ metadata }) => metadata.namespace === owner?.namespace && metadata.name === owner.name,
  );
  if (release) return [{ release }];
  const [ids, keys] = [links.map((link) => foldId(objectId(link))), links.map(workloadKey)];
  return localEntries(releases).filter(
    ({ entry: { id, workloads = [] } }) =>
      ids.includes(foldId(id)) || workloads.some(({ key }) => keys.includes(key)),
  );
}

/** Asks Radius what it has made for each resource. That finds a Service, and a workload whose first rollout has failed. */
export async function holdersByRadius(
  releases: RadiusRelease[],
  links: Link[],
  observer: Observer,
): Promise<Holder[]> {
  const entries = localEntries(releases).filter(({ entry }) => parseResourceId(entry.id));
  const label = links.map(({ labels }) => labels?.[RESOURCE_LABEL]?.toLowerCase()).find(Boolean);
  // A pod whose ReplicaSet may not be read still names its Deployment by the label.
  const keys = [...links.map(workloadKey), `Deployment/${links[0]?.namespace ?? ''}/${label ?? ''}`];
  const isLinked = (output: Omit<Link, 'group'>): boolean =>
    links.some(
      ({ group, kind, namespace, name }) =>
        output.name === name &&
        output.namespace === namespace &&
        [kind, `${group}/${kind}`].some((each) => each.toLowerCase() === output.kind),
    );
  const hasMade = async ({ id, apiVersion }: InventoryEntry): Promise<boolean> => {
    const record = (await observer.read(id, apiVersion))?.record;
    if (record === undefined) return false;
    return (
      outputObjects(record).some(isLinked) ||
      keys.includes((await containerWorkload(id, record, observer)) ?? '')
    );
  };

  const limit = pLimit(CONCURRENT_READS);
  for (const candidates of [entries.filter(({ entry }) => foldedName(entry.id) === label), entries]) {
    const answers = await limit
      .map(candidates, ({ entry }) => hasMade(entry))
      .finally(() => limit.clearQueue());
    if (answers.includes(true)) return candidates.filter((_candidate, index) => answers[index]);
  }
  return [];
}

function workloadKey({ kind, namespace = '', name }: Link): string {
  return `${kind}/${namespace}/${name}`;
}

/** What a release with a Radius elsewhere has made is in another cluster, whatever its name. */
function localEntries(releases: RadiusRelease[]): Required<Holder>[] {
  return entriesOf(releases.filter((release) => routeOf(release) === ''));
}

function entriesOf(releases: RadiusRelease[]): Required<Holder>[] {
  return releases.flatMap((release) =>
    (release.status?.inventory?.entries ?? []).map((entry) => ({ release, entry })),
  );
}
