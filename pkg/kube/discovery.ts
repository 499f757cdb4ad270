import { hasStatus, type KubeClient } from './client.ts';

export interface ServedKind {
  /** Its plural. */
  name: string;
  kind: string;
  namespaced: boolean;
}

/** The kinds of an API version, without their subresources. There are none if the cluster lacks that version. */
export async function servedKinds(
  kube: KubeClient,
  apiVersion: string,
  signal: AbortSignal,
): Promise<ServedKind[]> {
  try {
    const path = `${apiVersion.includes('/') ? '/apis' : '/api'}/${apiVersion}`;
    const { resources } = await kube.request<{ resources: ServedKind[] }>({ method: 'GET', path, signal });
    return resources.filter(({ name }) => !name.includes('/'));
  } catch (error) {
    if (hasStatus(error, 404)) return [];
    throw error;
  }
}
