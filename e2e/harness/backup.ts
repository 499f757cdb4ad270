import { RADIUS_RELEASE } from '../../api/names.ts';
import type { RadiusRelease } from '../../api/release.ts';
import { CONFIG_MAP, type KubeObject, SECRET } from '../../pkg/kube/objects.ts';
import type { TestRelease } from './release.ts';
import type { Scenario } from './scenario.ts';

/** The Secrets and ConfigMaps that a release owns. */
export async function ownedBy({ cluster }: Scenario, { metadata }: RadiusRelease): Promise<KubeObject[]> {
  const lists = [SECRET, CONFIG_MAP].map(async (kind) => {
    const { items } = await cluster.kube.list(kind, { namespace: metadata.namespace }, cluster.signal);
    return items.map((item) => ({ ...item, kind: kind.kind }));
  });
  return (await Promise.all(lists))
    .flat()
    .filter((each) => each.metadata.ownerReferences?.some(({ uid }) => uid === metadata.uid));
}

/**
 * Loses a release with all that it owns, and restores them as a backup tool does: with new UIDs and no owners.
 * Its resources stay in Radius. It comes back suspended, so that its status is there before it runs.
 * No run may be under way, since that would write the outputs again.
 */
export async function loseAndRestore(
  s: Scenario,
  release: TestRelease,
  { backup, withStatus }: { backup: RadiusRelease; withStatus: boolean },
): Promise<void> {
  const { kube, signal } = s.cluster;
  const owned = await ownedBy(s, backup);
  await release.patch({ metadata: { finalizers: null } });
  await release.delete();
  await release.gone();
  for (const { kind, metadata } of owned)
    await kube.delete(kind === 'Secret' ? SECRET : CONFIG_MAP, metadata, signal);

  for (const object of owned)
    await kube.create(object.kind === 'Secret' ? SECRET : CONFIG_MAP, anew(object), signal);
  await kube.create(RADIUS_RELEASE, { ...anew(backup), spec: { ...backup.spec, suspend: true } }, signal);
  if (withStatus)
    await kube.patch(
      RADIUS_RELEASE,
      release,
      { type: 'merge', subresource: 'status', body: { status: backup.status } },
      signal,
    );
}

function anew<T extends KubeObject>(object: T): T {
  const { namespace, name, labels, annotations } = object.metadata;
  return { ...object, metadata: { namespace, name, labels, annotations } };
}
