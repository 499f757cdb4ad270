import { targetOf } from '../../release/world.ts';
import type { RadiusRelease } from '../../api/release.ts';
import { dig, digString } from '../../pkg/base/json/json.ts';
import type { KubeClient } from '../../pkg/kube/client.ts';
import { DEPLOYMENT } from '../../pkg/kube/objects.ts';
import { parseResourceId, shortId } from '../../pkg/radius/ids.ts';
import { errorMessage } from '../../pkg/base/thrown.ts';
import type { Cluster } from '../cluster.ts';
import { log } from '../output.ts';
import { radiusAccess } from '../radius-access.ts';
import { type Deployment, readiness } from '../workloads.ts';
import type { TreeNode } from './tree.ts';

const KUBERNETES_ID =
  /^\/planes\/kubernetes\/[^/]+(?:\/namespaces\/([^/]+))?\/providers\/[^/]+\/([^/]+)\/([^/]+)$/i;

/** What Radius made for each resource of a release, as far as it can be asked. */
export async function readOutputs(
  cluster: Cluster,
  release: RadiusRelease,
): Promise<Map<string, TreeNode[]>> {
  const { radius, cluster: kube } = targetOf(release, radiusAccess(cluster));
  const outputs = new Map<string, TreeNode[]>();
  // Only a Radius resource has workloads.
  const entries = (release.status?.inventory?.entries ?? []).filter(({ id }) => parseResourceId(id));
  const reads = await Promise.allSettled(
    entries.map(async (entry) => {
      const live = await radius.get(entry, cluster.signal);
      const listed = dig(live?.record, 'properties', 'status', 'outputResources');
      const ids = (Array.isArray(listed) ? listed : []).flatMap((output) => digString(output, 'id') ?? []);
      const nodes = await Promise.all(ids.map((id) => outputNode(kube, id, cluster.signal)));
      outputs.set(
        entry.id,
        nodes.sort((a, b) => a.name.localeCompare(b.name)),
      );
    }),
  );
  cluster.signal.throwIfAborted();
  const failure = reads.find((read) => read.status === 'rejected');
  if (failure) log.warning(`workloads are missing from the tree: ${errorMessage(failure.reason)}`);
  return outputs;
}

async function outputNode(kube: KubeClient | undefined, id: string, signal: AbortSignal): Promise<TreeNode> {
  const [, namespace, kind, name] = KUBERNETES_ID.exec(id) ?? [];
  if (kind === undefined || name === undefined)
    return { role: 'workload', name: shortId(id), id, children: [] };
  const replicas = (): Promise<string | undefined> | undefined =>
    kube?.get<Deployment>(DEPLOYMENT, { namespace, name }, signal).then(
      (deployment) => (deployment ? readiness(deployment) : 'not found'),
      // The right to see a release does not bring the right to see its workloads.
      () => undefined,
    );
  return {
    role: 'workload',
    name: [kind, namespace, name].filter(Boolean).join('/'),
    id,
    status: kind === DEPLOYMENT.kind ? await replicas() : undefined,
    children: [],
  };
}
