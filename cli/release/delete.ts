import type { Command } from 'commander';
import { SourceLabel } from '../../api/names.ts';
import { deletesItsResources, groupOf, isRelease, type RadiusRelease } from '../../api/release.ts';
import { errorMessage } from '../../pkg/base/thrown.ts';
import { withDeadline } from '../../pkg/base/time.ts';
import { FLUX_SOURCE_KINDS } from '../../pkg/flux/sources.ts';
import { isGroupId } from '../../pkg/radius/ids.ts';
import { redact } from '../../pkg/secrets/redact.ts';
import { Policies } from '../../release/policy/policies.ts';
import { routeOf } from '../../release/remotes.ts';
import { targetOf } from '../../release/world.ts';
import { type Cluster, type GlobalOptions, withCluster } from '../cluster.ts';
import { confirm } from '../confirm.ts';
import { unlessForbidden } from '../diff/forbidden.ts';
import { readClusterId } from '../diff/identity.ts';
import { log } from '../output.ts';
import { radiusAccess } from '../radius-access.ts';
import { clusterPolicies } from '../review/policies.ts';
import { forecastDeletion } from './delete-forecast.ts';
import { getObject, listReleases, type Managed } from './find.ts';

const PARENT_LABEL = 'kustomize.toolkit.fluxcd.io/name';
const ARGO_CD_TRACKING = 'argocd.argoproj.io/tracking-id';
/** A Radius that does not answer must not keep anyone from deleting a release. */
const FORECAST_TIMEOUT_MS = 30_000;

export async function deleteRelease(command: Command, name: string, silent: boolean): Promise<void> {
  const patience = Math.min(FORECAST_TIMEOUT_MS, command.optsWithGlobals<GlobalOptions>().timeout / 2);
  const { release, consequences, context } = await withCluster(command, async (cluster) => {
    const found = await getObject(cluster, name);
    return {
      release: found,
      consequences: await consequencesOf(cluster, found, patience),
      context: cluster.context,
    };
  });
  const { metadata, kind = '' } = release;
  for (const consequence of consequences) log.warning(consequence);
  const parent = metadata.labels?.[PARENT_LABEL];
  if (parent) log.warning(`the Kustomization ${parent} will create it again unless it also leaves Git`);
  const [application] = metadata.annotations?.[ARGO_CD_TRACKING]?.split(':') ?? [];
  if (application)
    log.warning(`the next sync of the Argo CD Application ${application} will create it again`);
  const source = metadata.ownerReferences?.find((owner) => owner.kind in FLUX_SOURCE_KINDS);
  if (source)
    log.warning(`it comes back while ${source.kind} ${source.name} has the label ${SourceLabel.release}`);
  // Outside withCluster: the time that a person takes does not count against --timeout.
  if (
    !silent &&
    !(await confirm(`Delete ${kind} ${name} in ${metadata.namespace} namespace of context ${context}?`))
  )
    throw new Error('nothing was deleted: answer y, or pass --silent');

  await withCluster(command, async (cluster) => {
    const now = await getObject(cluster, name);
    // Any edit of the spec, such as one to retain, may have changed what the person agreed to.
    if (now.metadata.uid !== metadata.uid || now.metadata.generation !== metadata.generation)
      throw new Error(`${kind} ${name} has changed meanwhile, so nothing was deleted: try again`);
    log.action(`deleting ${kind} ${name} in ${metadata.namespace} namespace of context ${cluster.context}`);
    await cluster.kube.delete(cluster.kind, metadata, cluster.signal);
    log.success(`${kind} deleted`);
  });
}

/** Radius and the other releases have a say too. Where they cannot be read, the answer is the most that the spec allows. */
async function consequencesOf(cluster: Cluster, object: Managed, patienceMs: number): Promise<string[]> {
  if (!isRelease(object) || !deletesItsResources(object) || resourceCount(object) === 0)
    return [consequenceOf(object)];
  const secrets: string[] = [];
  const messages = await withDeadline(patienceMs, cluster.signal, (signal) =>
    askRadius({ ...cluster, signal }, object, secrets),
  ).catch((error: unknown) => [
    consequenceOf(object),
    `some may stay for their tags or for other releases, which could not be checked: ${errorMessage(error)}`,
  ]);
  return messages.map((message) => redact(message, secrets));
}

/** It adds the credentials of a remote Radius to `secrets`, since an error may quote them. */
async function askRadius(cluster: Cluster, release: RadiusRelease, secrets: string[]): Promise<string[]> {
  const notes: string[] = [];
  const releases = await unlessForbidden(listReleases(cluster, {}), () => {
    notes.push('releases in other namespaces cannot be listed, so what they use may be shown as deleted');
    return listReleases(cluster, { namespace: cluster.namespace });
  });
  const access = radiusAccess(cluster);
  const target = targetOf(release, access);
  secrets.push(...(await target.open(cluster.signal)).secrets);
  const beside = releases.filter((other) => routeOf(other) === routeOf(release));
  const clusterId = await readClusterId(cluster, target.radius, [release, ...beside]);
  // With a wrong ID, every resource would seem to be someone else's, and so to stay.
  if (clusterId === 'unknown') throw new Error("the cluster's ID cannot be read");
  // A delete compares no fingerprint, so it needs no key.
  const identity = { clusterId, key: Buffer.alloc(0) };
  const world = { ...access, identity, releases: () => Promise.resolve(releases) };
  const applying = await clusterPolicies(cluster, release.metadata.namespace);
  const policies = new Policies(release, applying.policies);
  return [...(await forecastDeletion(release, world, cluster.signal, policies)), ...notes, ...applying.notes];
}

function resourceCount({ status }: RadiusRelease): number {
  return status?.inventory?.entries.filter(({ id }) => !isGroupId(id)).length ?? 0;
}

/** What an object's own spec says will become of all that it has in Radius. */
export function consequenceOf(release: Managed): string {
  if (!isRelease(release)) {
    const isDeleted = release.spec.deletionPolicy === 'Delete' && !release.spec.suspend;
    return `the credential that it has registered in Radius will ${isDeleted ? 'be deleted' : 'stay'}`;
  }
  const { spec } = release;
  const count = resourceCount(release);
  if (count === 0) return 'it has no resources in Radius';
  const resources = `its ${count === 1 ? 'resource' : `${count} resources`} in the Radius group ${groupOf(release)}`;
  if (deletesItsResources(release)) {
    const retained = spec.retain?.length ? `, except for ${spec.retain.join(', ')}` : '';
    return `${resources} will be deleted${retained}`;
  }
  if (spec.suspend) return `${resources} will stay, because it is suspended`;
  return `${resources} will stay, because ${spec.deletionPolicy === 'Orphan' ? 'deletionPolicy is Orphan' : 'prune is off'}`;
}
