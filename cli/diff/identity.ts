// Who the controller is, found without creating anything.
import { KEY_SECRET } from '../../api/names.ts';
import type { RadiusRelease } from '../../api/release.ts';
import { isObjectId } from '../../pkg/kube/object-id.ts';
import { type DataObject, NAMESPACE, objectKey, SECRET } from '../../pkg/kube/objects.ts';
import { ownerOf } from '../../pkg/radius/tags.ts';
import type { RadiusApi } from '../../pkg/radius/api.ts';
import type { Cluster } from '../cluster.ts';
import { unlessForbidden } from './forbidden.ts';

/** Undefined if it does not exist or may not be read. */
export async function readKey({ kube, signal }: Cluster, namespace: string): Promise<Buffer | undefined> {
  const reading = kube.get<DataObject>(SECRET, { namespace, name: KEY_SECRET }, signal);
  const key = (await unlessForbidden(reading, () => undefined))?.data?.key;
  return key ? Buffer.from(key, 'base64') : undefined;
}

/** The controller may have a `--cluster-id`, which only the tags that it has written can tell. */
export async function readClusterId(
  { kube, signal }: Cluster,
  radius: RadiusApi,
  releases: RadiusRelease[],
): Promise<string> {
  for (const { metadata, status } of releases) {
    const suffix = `/${objectKey(metadata)}`;
    for (const entry of status?.inventory?.entries.filter(
      ({ id, fingerprint }) => fingerprint && !isObjectId(id),
    ) ?? []) {
      const owner = ownerOf((await radius.get(entry, signal))?.record ?? {});
      if (owner?.endsWith(suffix)) return owner.slice(0, -suffix.length);
    }
  }
  const system = await unlessForbidden(kube.get(NAMESPACE, { name: 'kube-system' }, signal), () => undefined);
  return system?.metadata.uid ?? 'unknown';
}
