// What other releases have to do with this one's resources.
import { RADIUS_RELEASE } from '../api/names.ts';
import { groupOf, type RadiusRelease, readyCondition, sourceKey, sourcesOf } from '../api/release.ts';
import { memo } from '../pkg/base/memo.ts';
import { hasStatus } from '../pkg/kube/client.ts';
import { type KubeObject, objectKey, parseObjectKey, type ResourceKind } from '../pkg/kube/objects.ts';
import { usedNamespaces } from '../pkg/radius/namespaces.ts';
import type { Ownership } from '../pkg/deploy/inventory/ownership.ts';
import { foldId, isGroupId } from '../pkg/radius/ids.ts';
import { releasesBeside, type SourceArtifact, targetOf, type World } from './world.ts';

const DEPLOYMENT_RESOURCE: ResourceKind = {
  apiVersion: 'radapp.io/v1alpha3',
  kind: 'DeploymentResource',
  plural: 'deploymentresources',
};

export function ownershipOf(release: RadiusRelease, world: World, signal: AbortSignal): Ownership {
  const { identity, kube } = world;
  const { cluster } = targetOf(release, world);
  const prefix = `${identity.clusterId}/`;
  const holdings = new Map<string, Promise<(id: string) => boolean>>();
  const owners = new Map<string, Promise<RadiusRelease | undefined>>();

  /** The namespace and name of an owner in this cluster. */
  function keyOf(owner: string): string | undefined {
    const key = owner.slice(prefix.length);
    return owner.startsWith(prefix) && /^[a-z0-9-]+\/[a-z0-9][a-z0-9.-]*$/.test(key) ? key : undefined;
  }

  // Not from the cache: taking over is only safe against the owner's latest inventory.
  function readOwner(key: string): Promise<RadiusRelease | undefined> {
    return memo(owners, key, () => kube.get<RadiusRelease>(RADIUS_RELEASE, parseObjectKey(key), signal));
  }

  async function readHolding(key: string): Promise<(id: string) => boolean> {
    const other = await readOwner(key);
    if (other === undefined) return () => false;
    const ids = new Set(declaredIds(other));
    // One that has not rendered may have lost its status, and be about to find its resources again.
    const mayHoldAny = other.status?.inventory?.rendered === undefined && !other.metadata.deletionTimestamp;
    return (id) => mayHoldAny || ids.has(foldId(id));
  }

  let radiusHolders: Promise<Map<string, string>> | undefined;
  async function readRadiusHolders(): Promise<Map<string, string>> {
    if (cluster === undefined) return new Map();
    try {
      const { items } = await cluster.list<KubeObject & { spec?: { id?: string } }>(
        DEPLOYMENT_RESOURCE,
        {},
        signal,
      );
      return new Map(
        items.map(({ metadata, spec }) => [
          foldId(spec?.id ?? ''),
          `DeploymentResource ${objectKey(metadata)}`,
        ]),
      );
    } catch (error) {
      if (hasStatus(error, 404)) return new Map();
      throw error;
    }
  }

  return {
    radiusHolder: async (id) => (await (radiusHolders ??= readRadiusHolders())).get(foldId(id)),
    owner: prefix + objectKey(release.metadata),
    takeOwnership: release.spec.takeOwnership ?? false,
    async secretFields(owner, id) {
      const key = keyOf(owner);
      const entries = key === undefined ? [] : (await readOwner(key))?.status?.inventory?.entries;
      return entries?.find((entry) => foldId(entry.id) === foldId(id))?.secretFields ?? [];
    },
    async standing(owner, id) {
      const key = keyOf(owner);
      if (key === undefined) return 'foreign';
      const holds = await memo(holdings, key, () => readHolding(key));
      return holds(id) ? 'holds' : 'dropped';
    },
    // A release that has been waiting for a resource is its heir. Any other may have named it by mistake.
    mayAdopt: (id) =>
      (release.spec.takeOwnership ?? false) ||
      (readyCondition(release)?.reason === 'OwnershipConflict' && declaredIds(release).includes(foldId(id))),
    heir: async (id) => heirOf(id, release, await releasesBeside(release, world, signal)),
  };
}

const declarations = new WeakMap<RadiusRelease, Set<string>>();

/** Another release that declares a resource. A release declares its group and its objects' Namespaces too. */
function heirOf(id: string, release: RadiusRelease, all: RadiusRelease[]): string | undefined {
  const declares = (other: RadiusRelease): boolean =>
    isGroupId(id)
      ? isSameGroup(other, release)
      : memo(
          declarations,
          other,
          () => new Set(declaredIds(other).flatMap((each) => [each, ...usedNamespaces(each)])),
        ).has(foldId(id));
  const heir = all.find(
    (other) =>
      other.metadata.uid !== release.metadata.uid && !other.metadata.deletionTimestamp && declares(other),
  );
  return heir && objectKey(heir.metadata);
}

/** A file may have moved to a release with the same source and group, which only its rendering can tell. */
export function siblingHold(
  release: RadiusRelease,
  all: RadiusRelease[],
  artifacts: SourceArtifact[],
): string | undefined {
  const sibling = all.find((other) => {
    const { metadata, status } = other;
    if (!isActiveInGroup(other, release)) return false;
    const keys = sourcesOf(other).map(sourceKey);
    const rendered = status?.inventory?.rendered;
    return artifacts
      .filter((source) => keys.includes(sourceKey(source)))
      .some(
        ({ artifact }) =>
          rendered?.generation !== metadata.generation || !rendered?.digests.includes(artifact.digest),
      );
  });
  return (
    sibling &&
    `the release ${objectKey(sibling.metadata)}, which may have taken over a file, has not rendered this revision: mend or suspend it`
  );
}

/**
 * A new release of the group may be this one under another namespace or source, and nothing shows that until it renders.
 * One that has tried and failed holds only the deletion of a whole release, so that its fault stops no ordinary prune.
 */
export function newcomerHold(
  release: RadiusRelease,
  all: RadiusRelease[],
  isFinalizing: boolean,
): string | undefined {
  const newcomer = all.find(
    (other) => isActiveInGroup(other, release) && isNewcomer(other) && (isFinalizing || isUntried(other)),
  );
  return (
    newcomer &&
    `the new release ${objectKey(newcomer.metadata)}, which may take over these resources, has not rendered: mend or suspend it`
  );
}

/** Whether a release is at work, or was Ready and has yet to try its present spec or one of these artifacts. */
export function isOnItsWay(release: RadiusRelease, artifacts: SourceArtifact[]): boolean {
  const ready = readyCondition(release);
  if (ready?.status !== 'True') return isUntried(release);
  const [keys, tried] = [
    sourcesOf(release).map(sourceKey),
    release.status?.sources?.map(({ digest }) => digest),
  ];
  return (
    ready.observedGeneration !== release.metadata.generation ||
    artifacts.some((source) => keys.includes(sourceKey(source)) && !tried?.includes(source.artifact.digest))
  );
}

/** It may have deployed some of its files already, while others have yet to render. */
function isNewcomer({ status }: RadiusRelease): boolean {
  return status?.inventory?.rendered === undefined && !status?.history?.length;
}

/** No run of it has ended yet. */
export function isUntried(release: RadiusRelease): boolean {
  return (readyCondition(release)?.status ?? 'Unknown') === 'Unknown';
}

function isActiveInGroup(other: RadiusRelease, release: RadiusRelease): boolean {
  const { metadata, spec } = other;
  return (
    metadata.uid !== release.metadata.uid &&
    !metadata.deletionTimestamp &&
    !spec.suspend &&
    isSameGroup(other, release)
  );
}

export function isSameGroup(one: RadiusRelease, other: RadiusRelease): boolean {
  return foldId(groupOf(one)) === foldId(groupOf(other));
}

function declaredIds({ status }: RadiusRelease): string[] {
  const { entries = [], claims = [] } = status?.inventory ?? {};
  return [...entries.filter(({ departing }) => !departing).map(({ id }) => id), ...claims].map(foldId);
}
