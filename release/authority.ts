import { Secret, SECRET_MASK } from '../pkg/arm/value.ts';
import { describePermission, type Permission, reviewer } from '../pkg/kube/access-review.ts';
import type { KubeClient } from '../pkg/kube/client.ts';
import { NAMESPACE, objectKey, type ObjectName } from '../pkg/kube/objects.ts';
import { accountExists } from '../pkg/objects/account.ts';
import type { ObjectStore } from '../pkg/objects/object-store.ts';
import type { Authority } from '../pkg/deploy/access/access.ts';
import { foldId } from '../pkg/radius/ids.ts';
import { type Failure, stalled, waiting } from '../pkg/base/failure.ts';
import { API_GROUP } from '../api/names.ts';
import type { Targeting } from '../api/target.ts';
import { targetOf, type World } from './world.ts';

type Setting = Pick<World, 'kube' | 'radius' | 'remotes' | 'defaultServiceAccount'>;

export function accountOf({ metadata, spec }: Targeting, world: Setting): Required<ObjectName> | undefined {
  const name = spec.serviceAccountName ?? world.defaultServiceAccount;
  return name ? { namespace: metadata.namespace, name } : undefined;
}

/** For one reconcile. An object without a service account has none, and may do anything. */
export function authorityOf(
  object: Targeting,
  world: Setting,
  signal: AbortSignal,
  home?: { group: string; objects: ObjectStore },
): Authority | undefined {
  const account = accountOf(object, world);
  if (account === undefined) return undefined;
  const { cluster } = targetOf(object, world);
  // Always this cluster's word on groups: whoever wrote the kubeConfig could have any other say yes.
  const [allowsHere, allowsThere] = [
    reviewer(world.kube, account, signal),
    cluster && reviewer(cluster, account, signal),
  ];
  // Nothing proves that a cluster is the one behind a URL.
  const isClusterTrusted = object.spec.radius === undefined;
  let exists: Promise<boolean> | undefined;

  const denial = (deed: string, permission: Permission, where = ''): Failure =>
    stalled(
      'AccessDenied',
      `${deed} needs ${describePermission(permission)}: grant it to the service account ${objectKey(account)}${where}`,
    );

  const authority: Authority = {
    async demandOnGroup(verb, group, deed) {
      // Bindings outlive their account.
      if (!(await (exists ??= accountExists(world.kube, account, signal))))
        throw waiting(
          'DependencyNotReady',
          `the service account ${objectKey(account)} does not exist: create it`,
        );
      const name = group instanceof Secret ? (group.reveal() as string) : group;
      // Cluster-wide, or whoever administers a namespace could grant any group to its accounts.
      const permission = { verb, group: API_GROUP, resource: 'groups', name: name && foldId(name) };
      if (await allowsHere(permission)) return;
      throw denial(
        deed,
        group instanceof Secret ? { ...permission, name: SECRET_MASK } : permission,
        ' with a ClusterRoleBinding',
      );
    },
    async demandInCluster(permission, deed) {
      if (!isClusterTrusted || allowsThere === undefined)
        return authority.demandOnGroup('administer', home?.group, `behind radius.url, ${deed}`);
      if (!(await allowsThere(permission))) throw denial(deed, permission);
    },
    async demandOnObject(address, verb, deed) {
      const permission = await home?.objects.permissionFor(address, verb, signal);
      if (permission && allowsThere && !(await allowsThere(permission))) throw denial(deed, permission);
    },
    namespaceMaker: async (name) => (isClusterTrusted && cluster ? makerOf(cluster, name, signal) : 'Radius'),
  };
  return authority;
}

async function makerOf(
  cluster: KubeClient,
  name: string,
  signal: AbortSignal,
): ReturnType<Authority['namespaceMaker']> {
  const namespace = await cluster.get(NAMESPACE, { name }, signal);
  if (namespace === undefined) return 'nobody';
  return namespace.metadata.labels?.['app.kubernetes.io/managed-by'] === 'radius-rp'
    ? 'Radius'
    : 'someone else';
}
