import { NAMESPACE, type ResourceKind } from '../../pkg/kube/objects.ts';
import { errorMessage } from '../../pkg/base/thrown.ts';
import type { Cluster } from '../cluster.ts';
import { log } from '../output.ts';
import { type Manifest, titleOf } from './kustomization.ts';
import { refuseOtherInstallation, resolveKinds } from './preflight.ts';
import { waitForRollout } from './rollout.ts';

/** Applies the manifests and waits for the controller. The checks come before the first write. */
export async function install(
  cluster: Cluster,
  manifests: Manifest[],
  { force = false }: { force?: boolean },
): Promise<void> {
  const { kube, context, namespace, signal } = cluster;
  await refuseOtherInstallation(cluster, force);
  const resolved = await resolveKinds(cluster, manifests);

  log.action(`installing components in ${namespace} namespace of the context ${context}`);
  // Not applied: the namespace may be Flux's or someone else's.
  if (!(await kube.get(NAMESPACE, { name: namespace }, signal))) {
    await kube.create(NAMESPACE, { metadata: { name: namespace } }, signal);
    log.success(`Namespace/${namespace} created`);
  }
  for (const { kind, manifest } of resolved) await apply(cluster, kind, manifest);

  log.waiting('verifying installation');
  await waitForRollout(cluster);
  log.success('install finished');
}

async function apply({ kube, signal }: Cluster, kind: ResourceKind, manifest: Manifest): Promise<void> {
  const title = titleOf(manifest.kind, manifest);
  try {
    const before = await kube.get(kind, manifest.metadata, signal);
    const after = await kube.apply(kind, manifest, signal);
    if (before === undefined) log.success(`${title} created`);
    else if (before.metadata.resourceVersion === after.metadata.resourceVersion)
      log.success(`${title} unchanged`);
    else log.success(`${title} configured`);
  } catch (error) {
    throw new Error(`${title} could not be applied: ${errorMessage(error)}`, { cause: error });
  }
}
