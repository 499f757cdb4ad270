import { hasStatus, type KubeClient } from '../kube/client.ts';
import type { KubeObject, ResourceKind } from '../kube/objects.ts';

/** Adds or removes one finalizer, and never loses another that is changed at the same time. Returns the object's new version. */
export async function setFinalizer(
  client: KubeClient,
  kind: ResourceKind,
  object: KubeObject,
  { finalizer, present }: { finalizer: string; present: boolean },
  signal: AbortSignal,
): Promise<string | undefined> {
  for (let latest: KubeObject | undefined = object; latest?.metadata.uid === object.metadata.uid && latest;) {
    const { finalizers: before = [], resourceVersion } = latest.metadata;
    if (before.includes(finalizer) === present) return resourceVersion;
    const finalizers = present ? [...before, finalizer] : before.filter((each) => each !== finalizer);
    try {
      const patched = await client.patch(
        kind,
        object.metadata,
        { type: 'merge', body: { metadata: { finalizers, resourceVersion } } },
        signal,
      );
      return patched.metadata.resourceVersion;
    } catch (error) {
      if (!hasStatus(error, 404, 409)) throw error;
      latest = await client.get(kind, object.metadata, signal);
    }
  }
  if (present) throw new Error(`${kind.kind} ${object.metadata.name} was deleted`);
  return undefined;
}
