// What a release is compared with, and what changes it.
import picomatch from 'picomatch';
import { groupOf, type RadiusRelease } from '../api/release.ts';
import { authorizeReferences } from '../pkg/deploy/access/access.ts';
import type { Inventory } from '../pkg/deploy/inventory/inventory.ts';
import type { Context, DriftPolicy } from '../pkg/deploy/plan/context.ts';
import type { Writer } from '../pkg/deploy/writer.ts';
import { Account } from '../pkg/objects/account.ts';
import { ObjectHealth } from '../pkg/objects/health.ts';
import { ObjectStore } from '../pkg/objects/object-store.ts';
import { withObjects } from '../pkg/objects/with-objects.ts';
import { Observer } from '../pkg/radius/observer.ts';
import { Workloads } from '../pkg/workloads/workloads.ts';
import { authorityOf, type Setting } from './authority.ts';
import { denyIfAny, howToGrant, type Need, notingAuthority } from './denial.ts';
import { ownershipOf } from './neighbours.ts';
import type { Policies } from './policy/policies.ts';
import { retentionOf } from './retain.ts';
import { accountOf } from './trust.ts';
import { targetOf, type World } from './world.ts';

export interface ConnectOptions {
  inventory: Inventory;
  signal: AbortSignal;
  policies?: Policies;
  /** Is called with the ID of each Radius resource that is read, and the key of each workload in the own cluster. */
  onRead?: (id: string) => void;
}

/** For one reconcile. Whoever only plans takes the context and leaves the clients. */
export function connect(
  release: RadiusRelease,
  world: World,
  { inventory, signal, policies, onRead }: ConnectOptions,
): { context: Context; clients: Omit<Writer, 'journal'> } {
  const target = targetOf(release, world);
  const { cluster } = target;
  const isOwnCluster = cluster === world.kube;
  const objects = objectStoreOf(release, world);
  const radius = withObjects(target.radius, objects);
  const workloads = cluster && new Workloads(cluster, signal, isOwnCluster ? onRead : undefined);
  const group = groupOf(release);
  return {
    context: {
      observer: new Observer(radius, signal, onRead),
      workloads,
      objects,
      health: new ObjectHealth(release.spec.healthCheckExprs),
      commonMetadata: release.spec.commonMetadata,
      authority: authorityOf(release, world, signal, { group, objects }),
      admission: policies?.validator,
      retention: retentionOf(release.spec.retain, policies),
      secrets: new Set(),
      inventory,
      ownership: ownershipOf(release, world, signal),
      group,
      fingerprintKey: world.identity.key,
      drift: driftPolicy(release),
    },
    clients: {
      radius,
      workloads,
      objects,
      recreation: recreationOf(release, policies),
      rollouts: isOwnCluster ? world.rollouts : undefined,
    },
  };
}

/** The Kubernetes objects of the release's cluster, as its account reaches them. */
export function objectStoreOf(release: RadiusRelease, world: Setting): ObjectStore {
  const { cluster } = targetOf(release, world);
  const isRemote = cluster !== world.kube;
  return new ObjectStore(
    new Account({
      kube: cluster,
      name: accountOf(release, world.trust),
      isRemote,
      howToGrant: (account, permissions) => howToGrant(account, permissions, isRemote),
    }),
  );
}

/** What a release needs before Radius is asked anything for it. One denial names all of it, so one grant cures it. */
export async function authorizeRelease(
  { spec }: RadiusRelease,
  context: Pick<Context, 'authority' | 'group'>,
): Promise<void> {
  if (context.authority === undefined) return;
  const needs: Need[] = [];
  const [authority, group] = [notingAuthority(context.authority, needs), context.group];
  await authority.demandOnGroup('deploy', group, `deploying to the group ${group}`);
  await authorizeReferences([spec.environment ?? null, spec.application ?? null], { authority, group });
  denyIfAny(needs);
}

function recreationOf({ spec }: RadiusRelease, policies: Policies | undefined): Writer['recreation'] {
  return {
    isForced: spec.force ?? false,
    obstacle(id) {
      // Only the write shows that a field is immutable, so no plan could have listed this delete.
      const approver = policies?.approverOf('Delete', { id });
      return approver && `the policy ${approver} lets it be deleted only by an approved plan`;
    },
  };
}

function driftPolicy({ spec }: RadiusRelease): DriftPolicy {
  const { mode = 'enabled', ignore = [] } = spec.driftDetection ?? {};
  const matches = (text: string, glob: string | undefined): boolean =>
    glob === undefined || picomatch.isMatch(text, glob, { flags: 'is' });
  return {
    mode,
    ignored: ({ kind, namespace, name }) =>
      ignore
        .filter(
          ({ target }) =>
            matches(kind, target?.kind) &&
            matches(namespace, target?.namespace) &&
            matches(name, target?.name),
        )
        .flatMap(({ paths }) => paths),
  };
}
