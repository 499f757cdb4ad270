import { Secret, SECRET_MASK } from '../pkg/arm/value.ts';
import { reviewer } from '../pkg/kube/access-review.ts';
import type { KubeClient } from '../pkg/kube/client.ts';
import { NAMESPACE, objectKey, type ObjectName } from '../pkg/kube/objects.ts';
import { accountExists } from '../pkg/objects/account.ts';
import type { ObjectStore } from '../pkg/objects/object-store.ts';
import type { Authority } from '../pkg/deploy/access/access.ts';
import { SOURCE_KINDS } from '../pkg/flux/sources.ts';
import { waiting } from '../pkg/base/failure.ts';
import { type RadiusRelease, sourceKey, type SourceName } from '../api/release.ts';
import type { Targeting } from '../api/target.ts';
import { Denial, type Need } from './denial.ts';
import { groupPermission } from './grant.ts';
import { accountOf, isTrusted } from './trust.ts';
import { targetOf, type World } from './world.ts';

export type Setting = Pick<World, 'kube' | 'radius' | 'remotes' | 'trust'>;

/** All that a declared Kubernetes object needs in its life. */
export const OBJECT_VERBS = ['create', 'delete', 'get', 'patch'];

/** For one reconcile. An object without a service account has none, and may do anything. */
export function authorityOf(
  object: Targeting,
  world: Setting,
  signal: AbortSignal,
  home?: { group: string; objects: ObjectStore },
): Authority | undefined {
  const account = accountOf(object, world.trust);
  if (account === undefined) return undefined;
  const { cluster } = targetOf(object, world);
  // Always this cluster's word on groups: whoever wrote the kubeConfig could have any other say yes.
  const [allowsHere, allowsThere] = [
    reviewer(world.kube, account, signal),
    cluster && reviewer(cluster, account, signal),
  ];
  // Nothing proves that a cluster is the one behind a URL.
  const isClusterTrusted = object.spec.radius === undefined;
  const isRemote = cluster !== world.kube;
  let exists: Promise<void> | undefined;

  const authority: Authority = {
    async demandOnGroup(verb, group, deed) {
      await (exists ??= demandAccount(world.kube, account, signal));
      const permission = groupPermission(verb, group instanceof Secret ? (group.reveal() as string) : group);
      if (await allowsHere(permission)) return;
      const shown = group instanceof Secret ? { ...permission, name: SECRET_MASK } : permission;
      throw new Denial({ account, deed, permission: shown });
    },
    async demandInCluster(permission, deed) {
      if (!isClusterTrusted || allowsThere === undefined)
        return authority.demandOnGroup('administer', home?.group, `behind radius.url, ${deed}`);
      if (!(await allowsThere(permission))) throw new Denial({ account, deed, permission, isRemote });
    },
    async demandOnObject(address, verb, deed) {
      const permission = await home?.objects.permissionFor(address, verb, signal);
      if (!permission || !allowsThere || (await allowsThere(permission))) return;
      const later = OBJECT_VERBS.map((each) => ({ ...permission, verb: each }));
      throw new Denial({ account, deed, permission, later, isRemote });
    },
    namespaceMaker: async (name) => (isClusterTrusted && cluster ? makerOf(cluster, name, signal) : 'Radius'),
  };
  return authority;
}

/** What the release lacks to read one of its sources, if anything. The answer does not tell whether the source exists. */
export async function needForSource(
  release: RadiusRelease,
  source: SourceName,
  { kube, trust }: Setting,
  signal: AbortSignal,
): Promise<Need | undefined> {
  const { kind, namespace, name } = source;
  const account = accountOf(release, trust);
  if (account === undefined || isTrusted(release, trust) || namespace === account.namespace) return undefined;
  await demandAccount(kube, account, signal);
  const { apiVersion, plural } = SOURCE_KINDS[kind];
  const group = apiVersion.split('/').at(-2) ?? '';
  const permission = { verb: 'get', group, resource: plural, namespace, name };
  const isAllowed = await reviewer(kube, account, signal)(permission);
  return isAllowed ? undefined : { account, deed: `reading ${sourceKey(source)}`, permission };
}

export async function authorizeCredential(
  credential: Targeting,
  world: Setting,
  signal: AbortSignal,
): Promise<void> {
  const authority = authorityOf(credential, world, signal);
  await authority?.demandOnGroup('administer', undefined, 'registering a cloud credential');
}

/** Bindings outlive their account, and Kubernetes would still honour them. */
export async function demandAccount(
  kube: KubeClient,
  account: ObjectName,
  signal: AbortSignal,
): Promise<void> {
  if (await accountExists(kube, account, signal)) return;
  throw waiting('DependencyNotReady', `the service account ${objectKey(account)} does not exist: create it`);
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
