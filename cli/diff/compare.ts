import { randomBytes } from 'node:crypto';
import { siblingHold } from '../../release/neighbours.ts';
import { authorizeRelease, connect, type ConnectOptions } from '../../release/context.ts';
import { Policies } from '../../release/policy/policies.ts';
import { idsOf, prunePolicy, pruneScope } from '../../release/prune.ts';
import { retainWarnings } from '../../release/retain.ts';
import { Planner } from '../../pkg/deploy/plan/planner.ts';
import { findClashes } from '../../pkg/deploy/preview/clashes.ts';
import { preview } from '../../pkg/deploy/preview/preview.ts';
import { type Inputs, renderRelease, sourceFor } from '../../release/render.ts';
import { targetOf, type World } from '../../release/world.ts';
import { KEY_SECRET } from '../../api/names.ts';
import type { RadiusRelease } from '../../api/release.ts';
import { routeOf } from '../../release/remotes.ts';
import { objectKey } from '../../pkg/kube/objects.ts';
import type { Context } from '../../pkg/deploy/plan/context.ts';
import { Inventory } from '../../pkg/deploy/inventory/inventory.ts';
import { redact } from '../../pkg/secrets/redact.ts';
import { secretsSeen } from '../../pkg/deploy/plan/secrets-seen.ts';
import { Failure } from '../../pkg/base/failure.ts';
import { createScratch } from '../../pkg/base/scratch.ts';
import { errorMessage } from '../../pkg/base/thrown.ts';
import type { Cluster } from '../cluster.ts';
import { interruptible } from '../interruption.ts';
import { radiusAccess } from '../radius-access.ts';
import { listReleases } from '../release/find.ts';
import { openLocalCompiler } from '../review/compiler.ts';
import type { Roots } from '../review/github.ts';
import type { ReviewOptions } from '../review/options.ts';
import { clusterPolicies, readPolicyFiles } from '../review/policies.ts';
import type { Choice } from '../review/proposal.ts';
import { readRegistryConfig } from '../review/registry-config.ts';
import { openSources, type WorkingTrees } from '../review/sources/open.ts';
import { readVisibleValues } from '../review/values.ts';
import { unlessForbidden, visibleAuthority } from './forbidden.ts';
import { policyHolds } from './holds.ts';
import { readClusterId, readKey } from './identity.ts';
import { type Diff, reportOf } from './report.ts';
import { readSubject } from './subject.ts';
import { unappliedWarnings } from './unapplied.ts';

export interface DiffOptions extends WorkingTrees, ReviewOptions {
  fluxNamespace: string;
}

export interface Compared {
  diff: Diff;
  /** Where the files are that its messages name. */
  roots: Roots;
}

export async function compare(cluster: Cluster, choice: Choice, options: DiffOptions): Promise<Compared> {
  using interruption = interruptible();
  await using scratch = await createScratch('flux-radius');
  await using compiler = await openLocalCompiler(options, scratch.path);
  const signal = AbortSignal.any([cluster.signal, interruption.signal]);
  return await compareUsing({ compiler, scratch: scratch.path }, { ...cluster, signal }, choice, options);
}

/** Renders and plans working trees with the controller's own code. It only reads. */
export async function compareUsing(
  { compiler, scratch }: { compiler: World['compiler']; scratch: string },
  cluster: Cluster,
  choice: Choice,
  options: Omit<DiffOptions, 'bicepPath'>,
): Promise<Compared> {
  const subject = await readSubject(cluster, choice, options.release);
  const { proposal } = subject;
  const { release } = proposal;

  const applying = await clusterPolicies(
    cluster,
    release.metadata.namespace,
    await readPolicyFiles(options.policy),
  );
  const policies = new Policies(release, applying.policies);

  const limits = new Set<string>();
  const [key, values, releases, credentials] = await Promise.all([
    readKey(cluster, options.fluxNamespace),
    readVisibleValues(proposal, cluster.kube, cluster.signal),
    visibleReleases({ ...cluster, namespace: release.metadata.namespace }, limits),
    readRegistryConfig(options.registryConfig),
  ]);
  values.registryCredentials.push(...credentials);
  const unread = [...(key ? [] : [`${options.fluxNamespace}/${KEY_SECRET}`]), ...values.hidden];
  const access = radiusAccess(cluster);
  const target = targetOf(release, access);
  values.secrets.push(...(await target.open(cluster.signal)).secrets);
  const beside = releases.filter((other) => routeOf(other) === routeOf(release));
  const clusterId = await readClusterId(cluster, target.radius, [release, ...beside]);

  const opened = await openSources(proposal, options, {
    cluster,
    credentials,
    scratch,
    signal: cluster.signal,
  });
  const inputs: Inputs = { ...values, release, sources: opened.sources };
  const folder = opened.sources[0]?.folder;
  const world: World = {
    ...access,
    compiler,
    identity: { clusterId, key: key ?? randomBytes(32) },
    releases: () => Promise.resolve(releases),
  };

  const context = visibleContext(release, world, { signal: cluster.signal, policies }, limits);
  await authorizeRelease(release, context);
  const { tree } = sourceFor(inputs, release.spec.sourceRef);
  const { rendering, types } = await renderRelease(inputs, context.observer, world, {
    tree,
    lacksKey: !key,
  }).catch((error: unknown) => {
    cluster.signal.throwIfAborted();
    const message = redact(errorMessage(error), values.secrets);
    const isMissing = error instanceof Failure && error.reason === 'PathNotFound' && folder !== undefined;
    throw new Error(
      isMissing ? `in ${folder}, taken as the root of the source (--path), ${message}` : message,
    );
  });
  const desired = { rendering, types, isRollback: false };
  const [planner, byRecord] = [new Planner(desired, context), unread.length > 0];
  if (byRecord)
    planner.round.resolver.tolerateRefusals(() =>
      limits.add('listSecrets may not be called, so what it gives is not compared'),
    );
  // The files are in no artifact yet, so no other release can have rendered them, and none holds a delete.
  const policy = {
    ...prunePolicy(release, { ...pruneScope(inputs, desired), policies }, world, cluster.signal),
    hold: () => Promise.resolve(undefined),
  };
  const plan = await planner.plan({ byRecord });
  const clashes = await findClashes(plan.actions, planner.round);
  const planned = await preview(plan, { desired, round: planner.round, policy, byRecord, clashes });
  cluster.signal.throwIfAborted();
  values.secrets = values.secrets.concat(await secretsSeen(context));
  const siblings = beside
    .filter((other) =>
      siblingHold(
        release,
        [other],
        inputs.sources.filter(({ artifact }) => !artifact.url),
      ),
    )
    .map(({ metadata }) => objectKey(metadata));
  const warnings = [
    ...subject.warnings,
    ...policies.validator.warnings,
    ...retainWarnings(release.spec.retain, idsOf(plan, context.inventory)),
  ];
  const unapplied = folder === undefined ? [] : await unappliedWarnings(proposal, { folder, tree }, cluster);
  const diff = reportOf({
    release,
    rendering,
    preview: planned,
    values,
    warnings,
    unapplied: [...opened.warnings, ...unapplied],
    siblings,
    unread,
    notes: [...subject.notes, ...opened.notes, ...applying.notes, ...policies.validator.undecided, ...limits],
    holds: policyHolds(plan, planned.changes, policies, Date.now()),
    strict: options.strict,
  });
  const roots = opened.sources.flatMap((each): Roots =>
    each.folder === undefined ? [] : [[each.source.describe(''), each.folder]],
  );
  return { diff, roots };
}

function visibleReleases(cluster: Cluster, limits: Set<string>): Promise<RadiusRelease[]> {
  return unlessForbidden(listReleases(cluster, {}), () => {
    limits.add('releases in other namespaces cannot be listed, so what they use may be shown as deleted');
    return listReleases(cluster, { namespace: cluster.namespace });
  });
}

function visibleContext(
  release: RadiusRelease,
  world: World,
  options: Pick<ConnectOptions, 'signal' | 'policies'>,
  limits: Set<string>,
): Context {
  const inventory = new Inventory(release.status?.inventory);
  const { ownership, authority, ...context } = connect(release, world, { ...options, inventory }).context;
  const radiusHolder = (id: string): Promise<string | undefined> =>
    unlessForbidden(ownership.radiusHolder(id), () => {
      limits.add("DeploymentResources cannot be listed, so what Radius's own controller holds is not known");
      return undefined;
    });
  // Nothing says which of its fields are secure, so all of them are taken to be.
  const secretFields = (owner: string, id: string): Promise<string[]> =>
    unlessForbidden(ownership.secretFields(owner, id), () => ['/properties']);
  return {
    ...context,
    ownership: { ...ownership, radiusHolder, secretFields },
    authority: authority && visibleAuthority(authority, limits),
  };
}
