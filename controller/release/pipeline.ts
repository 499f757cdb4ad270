// Takes one set of inputs through render, plan, permit, apply, verify and prune.
import { DeadlineExceeded } from '../../pkg/base/time.ts';
import type { Permit } from '../../pkg/deploy/access/permit.ts';
import { closeDelegations } from '../../pkg/deploy/delegate/submissions.ts';
import { deploy } from '../../pkg/deploy/deploy.ts';
import type { FileFailures } from '../../pkg/deploy/plan/failures.ts';
import type { Plan } from '../../pkg/deploy/plan/plan.ts';
import { Planner } from '../../pkg/deploy/plan/planner.ts';
import { planPrune, type PrunePlan, type PrunePolicy } from '../../pkg/deploy/prune/plan-prune.ts';
import { prune } from '../../pkg/deploy/prune/prune.ts';
import { verify } from '../../pkg/deploy/verify/verify.ts';
import { idsOf, prunePolicy, pruneScope } from '../../release/prune.ts';
import type { Inputs } from '../../release/render.ts';
import { retainWarnings } from '../../release/retain.ts';
import { type Connection, openConnection } from './connection.ts';
import { Freeze } from './permit/freeze.ts';
import { type IssuerOptions, PermitIssuer } from './permit/issuer.ts';
import { GeneratedValues } from './generated-values.ts';
import { judgeHealth } from './health.ts';
import { recordVersion } from './history/history.ts';
import { rivalWarnings } from './inputs/sources.ts';
import { allFailures } from './outcome.ts';
import { writeOutputs } from './outputs.ts';
import { startProbation } from './remediation.ts';
import { rendererOf } from './renderer.ts';
import { ownershipForRepair, repairRunningVersion } from './repair.ts';
import type { Run } from './run.ts';
import { noteLocations } from './status/locations.ts';
import { type Purpose, renderedInputs, renderVersion, type Version } from './version.ts';

/** Returns the digest of the files and values. */
export async function deployInputs(run: Run, inputs: Inputs, purpose: Purpose): Promise<string> {
  const { outcome } = run;
  outcome.secrets.push(...inputs.secrets);
  await using connection = await openConnection(run);
  if (purpose === 'repair') connection.context.ownership = ownershipForRepair(connection.context.ownership);
  outcome.freeze = undefined;
  const heedsFreeze = purpose === 'present' || purpose === 'repair';
  const freeze = heedsFreeze ? new Freeze(run, connection.policies, inputs) : undefined;
  const repairWait =
    purpose === 'present' && freeze?.check()
      ? await repairRunningVersion(run, (repair, running) => deployInputs(repair, running, 'repair'))
      : undefined;

  const version = await renderVersion(run, inputs, connection.context, purpose !== 'present');
  const { rendering, types } = version.desired;
  outcome.chosen = rendering.chosen;
  const hasOnlyTypes = types.length > 0 && rendering.files.length === 0;
  outcome.warnings = [...(hasOnlyTypes ? [] : rendering.warnings), ...(await rivalWarnings(inputs.sources))];

  run.startWaiting();
  await new Pipeline(run, connection, version, { purpose, freeze, repairWait }).run();
  return version.digest;
}

/** Plans the fate of the departing entries, and carries it out as far as the permit allows. */
export async function pruneDeparted(
  { services, outcome }: Run,
  { context, writer }: Connection,
  policy: PrunePolicy,
  permitFor: (plan: PrunePlan) => Permit,
): Promise<void> {
  const failures = await services.metrics.stage('prune', async () => {
    const departing = context.inventory.entries().filter((entry) => entry.departing);
    if (departing.length === 0) return [];
    const plan = await planPrune(departing, policy, context);
    return prune(plan, permitFor(plan), { context, writer, policy });
  });
  outcome.failures.push(...failures);
}

class Pipeline {
  readonly #run: Run;
  readonly #connection: Connection;
  readonly #version: Version;
  readonly #purpose: Purpose;
  readonly #freeze: Freeze | undefined;
  readonly #planner: Planner;
  readonly #policy: PrunePolicy;
  readonly #generated: GeneratedValues;
  readonly #issuer: PermitIssuer;

  constructor(
    run: Run,
    connection: Connection,
    version: Version,
    { purpose, freeze, repairWait }: Pick<IssuerOptions, 'purpose' | 'freeze' | 'repairWait'>,
  ) {
    const { policies } = connection;
    this.#run = run;
    this.#connection = connection;
    this.#version = version;
    this.#purpose = purpose;
    this.#freeze = freeze;
    this.#planner = new Planner(version.desired, connection.context);
    const scope = pruneScope(version.recorder.inputs, version.desired);
    this.#policy = prunePolicy(run.release, { ...scope, policies }, run.services, run.signal);
    this.#generated = new GeneratedValues(run, version.desired.rendering.files);
    this.#issuer = new PermitIssuer(run, version, {
      round: this.#planner.round,
      policy: this.#policy,
      generated: this.#generated,
      policies,
      freeze,
      purpose,
      repairWait,
    });
  }

  async run(): Promise<void> {
    const { outcome, release, inputWatch } = this.#run;
    const { context, writer } = this.#connection;
    const { desired, recorder, digest } = this.#version;
    this.#generated.noteKey();
    if (context.inventory.size === 0) outcome.renderer = rendererOf(this.#run);

    // Nothing is pruned unless all is healthy, since a broken file may still declare a resource that seems to have left.
    if (!(await this.#deployAndVerify({ allowsHeadStart: this.#issuer.allowsHeadStart }))) return;
    if (this.#purpose === 'present' && this.#waitsToPrune()) return;
    await writeOutputs(this.#run, desired.rendering.deployments, this.#planner.round.resolver);

    outcome.healthyArtifacts = recorder.inputs.sources;
    if (this.#purpose === 'requested rollback') outcome.runningVersion = release.spec.rollbackTo;
    if (this.#purpose === 'present') {
      // The version is stored before the prune, since the one before it cannot run without what is deleted.
      await recordVersion(this.#run, recorder, digest).finally(() => startProbation(this.#run));
      await closeDelegations(desired.rendering.files, context, writer.journal, inputWatch.signal);
      if (!(await this.#prune())) return;
    }
    if (outcome.failures.length > 0) return;
    outcome.pendingPlan = undefined;
    this.#generated.confirm();
    if (this.#purpose === 'present') outcome.renderer = rendererOf(this.#run);
  }

  /** A version whose deletes are frozen is not yet the one that runs, so it gets no outputs and no place in the history. */
  #waitsToPrune(): boolean {
    const { outcome } = this.#run;
    const frozen = this.#freeze?.check();
    if (!this.#freeze || !frozen || !outcome.journal.entries().some(({ departing }) => departing))
      return false;
    outcome.failures.push(this.#freeze.refuse(frozen));
    return true;
  }

  /** Returns whether the run may go on. It ends, since it prunes again only after the inventory has shrunk. */
  async #prune(): Promise<boolean> {
    const { outcome, signal } = this.#run;
    if (outcome.isOutdated) return true;
    const { context } = this.#connection;
    const [size, failuresBefore] = [context.inventory.size, outcome.failures.length];
    await pruneDeparted(this.#run, this.#connection, this.#policy, (plan) =>
      this.#issuer.permitDeletes(plan),
    );
    if (signal.aborted && outcome.failures.length > 0) return false;
    if (context.inventory.size >= size) return true;

    // A delete can take long or harm what stays, and the recipes that were kept for it can leave now.
    context.observer.forgetAll();
    context.workloads?.forgetAll();
    const changes = outcome.changes.length;
    if (!(await this.#deployAndVerify({ allowsHeadStart: false }))) return false;
    if (outcome.changes.length === changes) return true;
    // The environment has held the packs that it kept, and may have let go of them just now.
    outcome.failures.splice(failuresBefore);
    return this.#prune();
  }

  /** Returns whether all that the files declare was seen to match and to be healthy. */
  async #deployAndVerify({ allowsHeadStart }: { allowsHeadStart: boolean }): Promise<boolean> {
    const run = this.#run;
    const { outcome, signal } = run;
    const { metrics } = run.services;
    const { context, writer } = this.#connection;
    const { desired, recorder } = this.#version;
    const failuresBefore = allFailures(outcome).length;

    const { plan, failures, drift, unsettled, withheld } = await metrics.stage('deploy', () =>
      deploy({
        planner: this.#planner,
        writer: { ...writer, seedMarkOf: (path) => this.#generated.markOf(path) },
        permit: (each) => {
          noteLocations(run, each);
          return this.#issuer.permitWrites(each);
        },
        inputs: desired.isRollback ? undefined : renderedInputs(run, recorder.inputs.sources),
        allowsHeadStart,
      }),
    );
    // What a shutdown has cut short has not failed.
    if (!(signal.reason instanceof DeadlineExceeded)) signal.throwIfAborted();
    outcome.failures.push(...this.#issuer.refusals);
    this.#noteFiles(failures);
    this.#noteWarnings(plan);
    if (signal.aborted && failures.size > 0) return false;

    outcome.drift = drift;
    // A write that is still due keeps the release from being Ready, even if the permit has given no reason.
    outcome.unsettled = this.#issuer.refusals.length > 0 ? unsettled : [...unsettled, ...withheld];
    const only = desired.isRollback ? plan.declarations : undefined;
    judgeHealth(run, await metrics.stage('verify', () => verify(context, only)));
    return (
      allFailures(outcome).length === failuresBefore &&
      outcome.unsettled.length === 0 &&
      outcome.health?.status === 'True'
    );
  }

  #noteWarnings(plan: Plan): void {
    const { outcome, release } = this.#run;
    const { validator } = this.#connection.policies;
    const warnings = [
      ...retainWarnings(release.spec.retain, idsOf(plan, outcome.journal)),
      ...validator.warnings,
    ];
    outcome.violatedPolicies = [...validator.violated].sort();
    outcome.warnings = [...new Set([...(outcome.warnings ?? []), ...warnings])];
  }

  #noteFiles(failures: FileFailures): void {
    const { outcome } = this.#run;
    const { desired, recorder } = this.#version;
    outcome.files = desired.rendering.files.map(
      ({ path, template, warnings, deployment, delegationReason, failure }) => {
        const source = recorder.inputs.sources.find((each) => each.source === template?.source);
        return {
          path,
          template: template?.path,
          source: source && `${source.kind}/${source.name}`,
          delegationReason,
          warnings,
          failures: failure ? [failure] : [...((deployment && failures.get(deployment)) ?? [])],
        };
      },
    );
    for (const [{ path }, own] of failures) if (path === undefined) outcome.failures.push(...own);
  }
}
