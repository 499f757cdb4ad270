import { randomBytes } from 'node:crypto';
import { KEY_SECRET } from '../api/names.ts';
import { hasStatus, type KubeClient } from '../pkg/kube/client.ts';
import { type DataObject, NAMESPACE, SECRET } from '../pkg/kube/objects.ts';

/** What makes this controller the same one after a restart. */
export interface Identity {
  clusterId: string;
  /** Keys the fingerprints and `newGuid()`. */
  key: Buffer;
}

export async function loadIdentity(
  kube: KubeClient,
  options: { namespace: string; clusterId?: string },
  signal: AbortSignal,
): Promise<Identity> {
  const clusterId =
    options.clusterId ?? (await kube.get(NAMESPACE, { name: 'kube-system' }, signal))?.metadata.uid;
  if (clusterId === undefined) throw new Error('the namespace kube-system does not exist: pass --cluster-id');
  return { clusterId, key: await loadKey(kube, options.namespace, signal) };
}

async function loadKey(kube: KubeClient, namespace: string, signal: AbortSignal): Promise<Buffer> {
  const metadata = { namespace, name: KEY_SECRET };
  const fresh: DataObject = { metadata, data: { key: randomBytes(32).toString('base64') } };
  const secret =
    (await kube.get<DataObject>(SECRET, metadata, signal)) ??
    (await kube.create(SECRET, fresh, signal).catch((error: unknown) => {
      if (hasStatus(error, 409)) return kube.get<DataObject>(SECRET, metadata, signal);
      throw error;
    }));
  const key = secret?.data?.key;
  if (!key)
    throw new Error(`the Secret ${namespace}/${KEY_SECRET} has no "key": delete it to have a new one made`);
  return Buffer.from(key, 'base64');
}
