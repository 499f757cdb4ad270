import type { Command } from 'commander';
import {
  CONTROLLER_NAME,
  KEY_SECRET,
  RADIUS_CREDENTIAL,
  RADIUS_POLICY,
  RADIUS_RELEASE,
} from '../../api/names.ts';
import { sleep } from '../../pkg/base/time.ts';
import { CRD, crdName, DEPLOYMENT, objectKey } from '../../pkg/kube/objects.ts';
import { type Cluster, withCluster } from '../cluster.ts';
import { confirm } from '../confirm.ts';
import { titleOf } from '../install/kustomization.ts';
import { managerOf } from '../install/preflight.ts';
import { log } from '../output.ts';
import { findFluxPatches, type Unpatch } from './flux-patch.ts';
import { findInstallation, type Installation, type Part } from './installation.ts';
import { keepOutputsAndHistory, objectsOfKind, removeFinalizers } from './orphan.ts';

const POLL_MS = 250;
const OUR_KINDS = [RADIUS_RELEASE, RADIUS_CREDENTIAL, RADIUS_POLICY];

export interface UninstallFlags {
  dryRun?: boolean;
  silent?: boolean;
  force?: boolean;
}

interface Removal extends Installation {
  context: string;
  patches: Unpatch[];
}

export async function uninstall(command: Command, { dryRun, silent, force }: UninstallFlags): Promise<void> {
  const removal = await withCluster(command, async (cluster) => {
    const [installation, patches] = await Promise.all([findInstallation(cluster), findFluxPatches(cluster)]);
    if (!force) refuseUnsafe(installation);
    const found = { ...installation, patches, context: cluster.context };
    await announce(cluster, found);
    return found;
  });
  const { context, parts, patches } = removal;
  const isEmpty = parts.length + patches.length === 0;
  if (isEmpty || dryRun) {
    log.success(
      isEmpty
        ? `nothing of flux-radius is in the context ${context}`
        : 'nothing was removed, since this is a dry run',
    );
    return;
  }
  // Outside withCluster: the time that a person takes does not count against --timeout.
  if (!silent && !(await confirm(`Uninstall flux-radius from the context ${context}?`)))
    throw new Error('nothing was removed: answer y, or pass --silent');

  await withCluster(command, (cluster) => remove(cluster, removal));
}

/** A controller that runs or comes back while the releases go might delete their resources. */
function refuseUnsafe({ parts, strangers: [stranger] }: Installation): void {
  if (stranger) {
    throw new Error(
      `the Deployment ${objectKey(stranger.metadata)} seems to be a controller too: name its namespace with --namespace, delete it, or pass --force`,
    );
  }
  const manager = parts
    .filter(({ of }) => of === DEPLOYMENT)
    .map(managerOf)
    .find(Boolean);
  if (manager) {
    throw new Error(
      `${CONTROLLER_NAME} is managed by ${manager}: remove it there and then run this again, or pass --force`,
    );
  }
}

async function announce(cluster: Cluster, { context, parts, patches }: Removal): Promise<void> {
  log.action(`looking for flux-radius in the context ${context}`);
  for (const part of parts) log.warning(`${title(part)} will be deleted`);
  for (const patch of patches) {
    log.warning(`${titleOf(CRD.kind, patch)} will lose its patch`);
    const manager = managerOf(patch);
    if (manager) log.warning(`if ${manager} applies that patch, remove it there too`);
  }
  for (const kind of OUR_KINDS) {
    const { length } = await objectsOfKind(cluster, kind);
    const stays = kind === RADIUS_POLICY ? '' : '; what is in Radius will stay';
    if (length > 0) log.warning(`every ${kind.kind} (${length}) will be deleted${stays}`);
  }
}

async function remove(cluster: Cluster, { context, namespace, parts, patches }: Removal): Promise<void> {
  const { kube, signal } = cluster;
  const deployments = parts.filter(({ of }) => of === DEPLOYMENT);
  const crds = parts.filter(({ of }) => of.kind === CRD.kind);
  log.action(`uninstalling flux-radius from the context ${context}`);

  // The controller and its rights go first, since its first version deletes what goes with a CRD.
  if (deployments.length > 0) log.waiting('waiting for the controller to stop');
  await Promise.all(deployments.map((part) => deleteAndWait(cluster, part, 'Foreground')));
  for (const part of parts.filter((each) => !deployments.includes(each) && !crds.includes(each)))
    await deleteAndWait(cluster, part);

  await keepOutputsAndHistory(cluster);
  for (const kind of OUR_KINDS) {
    const crd = crds.find(({ metadata }) => metadata.name === crdName(kind));
    if (crd === undefined) continue;
    await removeFinalizers(cluster, kind);
    // Until the CRD has gone, an applier can add an object that brings the finalizer along.
    await deleteAndWait(cluster, crd, 'Background', () => removeFinalizers(cluster, kind));
  }
  for (const patch of patches) {
    await kube.patch(CRD, patch.metadata, { type: 'json', body: patch.operations }, signal);
    log.success(`${titleOf(CRD.kind, patch)} restored`);
  }
  log.success(
    `uninstall finished; a new install takes back the releases' outputs and history, and the Secret ${namespace}/${KEY_SECRET}`,
  );
}

async function deleteAndWait(
  { kube, signal }: Cluster,
  part: Part,
  propagationPolicy = 'Background',
  meanwhile?: () => Promise<void>,
): Promise<void> {
  await kube.delete(part.of, part.metadata, signal, { propagationPolicy });
  // One that has the name and is not being deleted is new.
  for (let left; (left = await kube.get(part.of, part.metadata, signal));) {
    if (left.metadata.deletionTimestamp === undefined)
      throw new Error(
        `${title(part)} was created again: remove it from whatever applies it, and run this again`,
      );
    await meanwhile?.();
    await sleep(POLL_MS, signal);
  }
  log.success(`${title(part)} deleted`);
}

function title(part: Part): string {
  return titleOf(part.of.kind, part);
}
