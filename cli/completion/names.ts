import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import type { Command } from 'commander';
import { parse } from 'yaml';
import { RADIUS_CREDENTIAL, RADIUS_RELEASE } from '../../api/names.ts';
import { SOURCE_KINDS } from '../../pkg/flux/sources.ts';
import { dig, digString, type Json } from '../../pkg/base/json/json.ts';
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
  namespaces: (program) => withCluster(program, (cluster) => namesOf(cluster, NAMESPACE)),
  sources: (program) => withCluster(program, sourceNames),
  contexts: contextNames,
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

function contextNames(program: Command): Promise<string[]> {
  const { kubeconfig = process.env.KUBECONFIG || join(homedir(), '.kube', 'config') } =
    program.opts<GlobalOptions>();
  return fromEach(kubeconfig.split(delimiter), async (file) => {
    const contexts = dig(parse(await readFile(file, 'utf8')) as Json, 'contexts');
    return (Array.isArray(contexts) ? contexts : []).flatMap((context) => digString(context, 'name') ?? []);
  });
}

/** A kind or a file that is missing does not hide the others. */
async function fromEach<T>(places: T[], read: (place: T) => Promise<string[]>): Promise<string[]> {
  return (await Promise.all(places.map((place) => read(place).catch(() => [])))).flat();
}
