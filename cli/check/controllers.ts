import { BICEP_VERSION, CONTROLLER_NAME, CONTROLLER_SELECTOR } from '../../api/names.ts';
import { DEPLOYMENT } from '../../pkg/kube/objects.ts';
import type { Lease } from '../../pkg/runtime/lease.ts';
import type { Cluster } from '../cluster.ts';
import { unlessForbidden } from '../diff/forbidden.ts';
import { type Deployment, imageOf, readiness } from '../workloads.ts';
import { judgeConfinement } from './confinement.ts';
import { type Finding, finding } from './finding.ts';
import { leaderNotes, readLeases } from './leader-notes.ts';

const MISSING = `this cluster has no Deployment ${CONTROLLER_NAME}: run flux radius install`;

export async function checkFluxControllers({ kube, signal }: Cluster, namespace: string): Promise<Finding[]> {
  const selection = { namespace, labelSelector: 'app.kubernetes.io/part-of=flux' };
  const { items } = await kube.list<Deployment>(DEPLOYMENT, selection, signal);
  const controllers = items.filter(({ metadata }) => !metadata.name.startsWith(CONTROLLER_NAME));
  if (controllers.length > 0) return controllers.map(judge);
  return [
    finding(
      'warning',
      `no Flux controller found in "${namespace}" namespace: --flux-namespace names another`,
    ),
  ];
}

export async function checkController(cluster: Cluster): Promise<Finding[]> {
  const controller = await findController(cluster);
  if (controller === undefined) return [finding('failure', MISSING)];
  const leases = await readLeases(cluster, controller.metadata.namespace);
  const bicep = bicepOf(leases);
  const ofBicep = bicep === undefined ? [] : [finding('success', `the controller has Bicep ${bicep}`)];
  const shards = await shardsOf(controller, cluster);
  return [judge(controller), ...shards.map(judge), ...ofBicep, ...judgeConfinement(leases)];
}

/** The tag of its image, or the digest if it has no tag, and the version of its Bicep if that is known. */
export async function controllerVersions(cluster: Cluster): Promise<Record<string, string>> {
  const controller = await findController(cluster);
  if (controller === undefined) throw new Error(MISSING);
  const [tagged = '', digest] = imageOf(controller).split('@');
  const bicep = bicepOf(await readLeases(cluster, controller.metadata.namespace));
  return {
    [CONTROLLER_NAME]: /:([^:/]+)$/.exec(tagged)?.[1] ?? digest ?? 'latest',
    ...(bicep !== undefined && { bicep }),
  };
}

/** A cluster has one, but not everyone may look in every namespace. */
export async function findController({ kube, namespace, signal }: Cluster): Promise<Deployment | undefined> {
  const nearby = await kube.get<Deployment>(DEPLOYMENT, { namespace, name: CONTROLLER_NAME }, signal);
  const anywhere = { fieldSelector: `metadata.name=${CONTROLLER_NAME}` };
  return nearby ?? (await kube.list<Deployment>(DEPLOYMENT, anywhere, signal)).items[0];
}

async function shardsOf(
  { metadata: { namespace } }: Deployment,
  { kube, signal }: Cluster,
): Promise<Deployment[]> {
  const listed = kube.list<Deployment>(DEPLOYMENT, { namespace, labelSelector: CONTROLLER_SELECTOR }, signal);
  const all = await unlessForbidden(
    listed.then(({ items }) => items),
    () => [],
  );
  return all.filter(({ metadata }) => metadata.name !== CONTROLLER_NAME);
}

/** The version that the leaders note on their Leases, if any does. */
function bicepOf(leases: Lease[] = []): string | undefined {
  return leaderNotes(leases, BICEP_VERSION).join(', ') || undefined;
}

function judge(deployment: Deployment): Finding {
  const message = `${deployment.metadata.name}: ${readiness(deployment)}, ${imageOf(deployment)}`;
  return finding(deployment.status?.readyReplicas ? 'success' : 'failure', message);
}
