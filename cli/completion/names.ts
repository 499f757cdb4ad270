import type { Command } from 'commander';
import { RADIUS_CREDENTIAL, RADIUS_POLICY, RADIUS_RELEASE } from '../../api/names.ts';
import { SOURCE_KINDS } from '../../pkg/flux/sources.ts';
import { readKubeconfig } from '../../pkg/kube/kubeconfig/files.ts';
import { NAMESPACE, type ResourceKind } from '../../pkg/kube/objects.ts';
import { type Cluster, type GlobalOptions, withCluster } from '../cluster.ts';
import { getRelease } from '../release/find.ts';
import type { Lookup } from './suggest.ts';

/** `operands` are those that the command has already. */
export const NAMES: Record<Lookup, (program: Command, operands: string[]) => Promise<string[]>> = {
  releases: (program) =>
    withCluster(program, (cluster) => namesOf(cluster, RADIUS_RELEASE, cluster.namespace)),
  credentials: (program) =>
    withCluster(program, (cluster) => namesOf(cluster, RADIUS_CREDENTIAL, cluster.namespace)),
  policies: (program) => withCluster(program, (cluster) => namesOf(cluster, RADIUS_POLICY)),
  namespaces: (program) => withCluster(program, (cluster) => namesOf(cluster, NAMESPACE)),
  sources: (program) => withCluster(program, sourceNames),
  contexts: (program) =>
    Promise.resolve([...readKubeconfig(program.opts<GlobalOptions>().kubeconfig).context.keys()]),
  async versions(program, [name = '']) {
    const { status } = await withCluster(program, (cluster) => getRelease(cluster, name));
    return status?.history?.map(({ version }) => String(version)) ?? [];
  },
  async plans(program, [name = '']) {
    const { status } = await withCluster(program, (cluster) => getRelease(cluster, name));
    return status?.pendingPlan ? [status.pendingPlan.id] : [];
  },
};

async function namesOf({ kube, signal }: Cluster, kind: ResourceKind, namespace?: string): Promise<string[]> {
  const { items } = await kube.list(kind, { namespace, metadataOnly: true }, signal);
  return items.map(({ metadata }) => metadata.name);
}

function sourceNames(cluster: Cluster): Promise<string[]> {
  return fromEach(Object.values(SOURCE_KINDS), async (kind) =>
    (await namesOf(cluster, kind, cluster.namespace)).map((name) => `${kind.kind}/${name}`),
  );
}

/** A kind that is missing does not hide the others. */
async function fromEach<T>(places: T[], read: (place: T) => Promise<string[]>): Promise<string[]> {
  return (await Promise.all(places.map((place) => read(place).catch(() => [])))).flat();
}
