import { isRelease, type SourceName, sourcesOf } from '../../api/release.ts';
import {
  type FluxSource,
  FORCE_ANNOTATION,
  RECONCILE_ANNOTATION,
  SOURCE_KINDS,
} from '../../pkg/flux/sources.ts';
import type { ObjectName, ResourceKind } from '../../pkg/kube/objects.ts';
import type { Cluster } from '../cluster.ts';
import { log } from '../output.ts';
import { active, getObject } from './find.ts';
import { waitForRelease, waitUntilReady } from './wait.ts';

export async function reconcile(
  cluster: Cluster,
  name: string,
  { withSource, force }: { withSource?: boolean; force?: boolean },
): Promise<void> {
  const release = active(await getObject(cluster, name));
  if (force && !isRelease(release)) throw new Error('--force is only for a release');
  if (withSource && isRelease(release))
    for (const source of sourcesOf(release)) await fetchSource(cluster, source);
  if (force) log.action(`deploying every resource of ${name} again in context ${cluster.context}`);
  await requestReconcile(cluster, cluster.kind, release.metadata, force);
  await waitForRelease(cluster, release.metadata);
}

async function fetchSource(cluster: Cluster, source: SourceName): Promise<void> {
  const label = `${source.kind} ${source.name}`;
  if (source.kind === 'ExternalArtifact' || source.kind === 'ConfigMap') {
    log.warning(`${label} takes no requests, so it is used as it is`);
    return;
  }
  const kind = SOURCE_KINDS[source.kind];
  const found = await cluster.kube.get<FluxSource>(kind, source, cluster.signal);
  if (found === undefined) throw new Error(`${label} not found in "${source.namespace}" namespace`);
  if (found.spec?.suspend) throw new Error(`${label} is suspended: resume it, or leave out --with-source`);
  await requestReconcile(cluster, kind, source);
  const { status } = await waitUntilReady<FluxSource>(cluster, kind, source);
  log.success(`fetched revision ${status?.artifact?.revision ?? ''}`);
}

export async function requestReconcile(
  { kube, signal }: Cluster,
  kind: ResourceKind,
  name: Required<ObjectName>,
  force = false,
): Promise<void> {
  log.action(`annotating ${kind.kind} ${name.name} in ${name.namespace} namespace`);
  const now = new Date().toISOString();
  const body = {
    metadata: { annotations: { [RECONCILE_ANNOTATION]: now, ...(force && { [FORCE_ANNOTATION]: now }) } },
  };
  await kube.patch(kind, name, { type: 'merge', body }, signal);
  log.success(`${kind.kind} annotated`);
}
