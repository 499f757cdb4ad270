import { createInterface } from 'node:readline';
import type { Command } from 'commander';
import { SourceLabel } from '../../api/names.ts';
import { deletesItsResources, groupOf, isRelease } from '../../api/release.ts';
import { FLUX_SOURCE_KINDS } from '../../pkg/flux/sources.ts';
import { isGroupId } from '../../pkg/radius/ids.ts';
import { withCluster } from '../cluster.ts';
import { log } from '../output.ts';
import { getObject, type Managed } from './find.ts';

const PARENT_LABEL = 'kustomize.toolkit.fluxcd.io/name';
const ARGO_CD_TRACKING = 'argocd.argoproj.io/tracking-id';

export async function deleteRelease(command: Command, name: string, silent: boolean): Promise<void> {
  const release = await withCluster(command, (cluster) => getObject(cluster, name));
  const { metadata, kind = '' } = release;
  const consequence = consequenceOf(release);
  log.warning(consequence);
  const parent = metadata.labels?.[PARENT_LABEL];
  if (parent) log.warning(`the Kustomization ${parent} will create it again unless it also leaves Git`);
  const [application] = metadata.annotations?.[ARGO_CD_TRACKING]?.split(':') ?? [];
  if (application)
    log.warning(`the next sync of the Argo CD Application ${application} will create it again`);
  const source = metadata.ownerReferences?.find((owner) => owner.kind in FLUX_SOURCE_KINDS);
  if (source)
    log.warning(`it comes back while ${source.kind} ${source.name} has the label ${SourceLabel.release}`);
  // Outside withCluster: the time that a person takes does not count against --timeout.
  if (!silent && !(await confirm(`Delete ${kind} ${name}?`)))
    throw new Error('nothing was deleted: answer y, or pass --silent');

  await withCluster(command, async (cluster) => {
    const now = await getObject(cluster, name);
    if (now.metadata.uid !== metadata.uid || isDestructive(now) !== isDestructive(release))
      throw new Error(`${kind} ${name} has changed meanwhile, so nothing was deleted: try again`);
    log.action(`deleting ${kind} ${name} in ${metadata.namespace} namespace`);
    await cluster.kube.delete(cluster.kind, metadata, cluster.signal);
    log.success(`${kind} deleted`);
  });
}

function isDestructive(object: Managed): boolean {
  return isRelease(object)
    ? deletesItsResources(object)
    : object.spec.deletionPolicy === 'Delete' && !object.spec.suspend;
}

/** What becomes of that which an object has in Radius when it is deleted. */
export function consequenceOf(release: Managed): string {
  if (!isRelease(release))
    return `the credential that it has registered in Radius will ${isDestructive(release) ? 'be deleted' : 'stay'}`;
  const { spec, status } = release;
  const count = status?.inventory?.entries.filter(({ id }) => !isGroupId(id)).length ?? 0;
  if (count === 0) return 'it has no resources in Radius';
  const resources = `its ${count === 1 ? 'resource' : `${count} resources`} in the Radius group ${groupOf(release)}`;
  if (deletesItsResources(release)) {
    const retained = spec.retain?.length ? `, except for ${spec.retain.join(', ')}` : '';
    return `${resources} will be deleted${retained}`;
  }
  if (spec.suspend) return `${resources} will stay, because it is suspended`;
  return `${resources} will stay, because ${spec.deletionPolicy === 'Orphan' ? 'deletionPolicy is Orphan' : 'prune is off'}`;
}

async function confirm(question: string): Promise<boolean> {
  process.stderr.write(`${question} [y/N] `);
  const lines = createInterface({ input: process.stdin });
  const answer = await lines[Symbol.asyncIterator]().next();
  lines.close();
  process.stdin.destroy();
  if (answer.done || !process.stdin.isTTY) process.stderr.write('\n');
  return !answer.done && /^y(es)?$/i.test(answer.value.trim());
}
