import picomatch from 'picomatch';
import { Account } from '../pkg/objects/account.ts';
import { ObjectStore } from '../pkg/objects/object-store.ts';
import { withObjects } from '../pkg/objects/with-objects.ts';
import { authorizeReferences } from '../pkg/deploy/access/access.ts';
import { emptyLedger, type Ledger } from '../pkg/deploy/apply/apply.ts';
import type { Context } from '../pkg/deploy/plan/context.ts';
import type { PlanRequest } from '../pkg/deploy/deploy.ts';
import type { DriftPolicy } from '../pkg/deploy/plan/drift.ts';
import { type Forecast, forecast, type ForecastRequest } from '../pkg/deploy/preview/preview.ts';
import type { Inventory } from '../pkg/deploy/inventory/inventory.ts';
import { Observer } from '../pkg/radius/observer.ts';
import type { Rendering } from '../pkg/render/render.ts';
import type { TypeDeclaration } from '../pkg/radius/resource-types/manifest.ts';
import { Workloads } from '../pkg/workloads/workloads.ts';
import { groupOf, type RadiusRelease } from '../api/release.ts';
import { accountOf, authorityOf } from './authority.ts';
import { declaredElsewhere, ownershipOf } from './neighbours.ts';
import { type PruneInputs, pruneRelease } from './prune.ts';
import { type Inputs, sourceFor } from './render.ts';
import { releasesBeside, targetOf, type World } from './world.ts';

export interface ContextOptions {
  inventory: Inventory;
  signal: AbortSignal;
  /** Told of each Radius resource that is read. */
  onRead?: (id: string) => void;
}

/** Behind a URL there is no cluster to look at, so health is Radius's word. */
const NO_WORKLOADS: Context['workloads'] = {
  read: () => Promise.resolve(undefined),
  trouble: () => Promise.resolve(undefined),
  reclaim: () => Promise.resolve(),
  assume: () => undefined,
  forget: () => undefined,
  lastRead: new Map(),
};

export function contextOf(
  release: RadiusRelease,
  world: World,
  { inventory, signal, onRead }: ContextOptions,
): Context {
  const { radius, cluster } = targetOf(release, world);
  const objects = new ObjectStore(
    new Account({ kube: cluster, name: accountOf(release, world), isRemote: cluster !== world.kube }),
  );
  return {
    observer: new Observer(withObjects(radius, objects), signal, onRead),
    workloads: cluster ? new Workloads(cluster, signal) : NO_WORKLOADS,
    rollouts: cluster === world.kube ? world.rollouts : undefined,
    authority: authorityOf(release, world, signal, { group: groupOf(release), objects }),
    secrets: new Set(),
    inventory,
    ownership: ownershipOf(release, world, signal),
    group: groupOf(release),
  };
}

/** What a release needs before Radius is asked anything for it. */
export async function authorizeRelease({ spec }: RadiusRelease, context: Context): Promise<void> {
  await context.authority?.demandOnGroup('deploy', context.group, `deploying to the group ${context.group}`);
  await authorizeReferences([spec.environment ?? null, spec.application ?? null], context);
}

/** A release's files, rendered, and what they are compared with. */
export interface Rendered {
  inputs: Inputs;
  rendering: Rendering;
  types: TypeDeclaration[];
  context: Context;
  isRollback?: boolean;
}

export function planRequest(
  { inputs, rendering, types, context, isRollback }: Rendered,
  ledger: Ledger,
  world: World,
): Omit<PlanRequest, 'onDeclared'> {
  return {
    ...context,
    rendering,
    types,
    async declarer(id) {
      const releases = await releasesBeside(inputs.release, world, context.observer.signal);
      return declaredElsewhere(inputs.release, releases)(id);
    },
    ledger,
    isRollback,
    fingerprintKey: world.identity.key,
    drift: driftPolicy(inputs.release),
  };
}

export function pruneScope({
  inputs,
  rendering,
  types,
}: Rendered): Pick<PruneInputs, 'artifacts' | 'selection'> {
  const { tree } = sourceFor(inputs, inputs.release.spec.sourceRef);
  return {
    artifacts: inputs.sources,
    selection: {
      tree,
      paths: new Set([...rendering.files, ...types].map(({ path }) => path)),
      delegated: new Set(
        rendering.files.flatMap(({ path, delegationReason }) => (delegationReason ? path : [])),
      ),
    },
  };
}

export interface ForecastOptions extends Pick<ForecastRequest, 'byRecord'> {
  /** The files are in no artifact yet, so no sibling can have rendered them and none holds a delete. */
  isUnpublished?: boolean;
}

/** What a reconcile would do. The ledger holds the failures of the files that rendered. */
export async function forecastRelease(
  rendered: Rendered,
  world: World,
  { byRecord, isUnpublished }: ForecastOptions = {},
): Promise<Forecast & { ledger: Ledger }> {
  const ledger = emptyLedger();
  const scope = { ...pruneScope(rendered), ...(isUnpublished && { artifacts: [] }) };
  const result = await forecast({
    byRecord,
    ...planRequest(rendered, ledger, world),
    prune: (context) => pruneRelease(rendered.inputs.release, { ...context, ...scope }, world),
  });
  return { ...result, ledger };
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
