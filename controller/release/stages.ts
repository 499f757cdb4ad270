// Chooses the inputs that a run deploys: the present ones, an earlier version, or none.
import { isDeepStrictEqual } from 'node:util';
import { asFailure } from '../../pkg/base/failure.ts';
import { Superseded } from '../../pkg/deploy/access/permit.ts';
import { closeDelegations } from '../../pkg/deploy/delegate/submissions.ts';
import { Planner } from '../../pkg/deploy/plan/planner.ts';
import { prunePolicy } from '../../release/prune.ts';
import type { Inputs } from '../../release/render.ts';
import { readValues } from '../../release/values.ts';
import { openConnection } from './connection.ts';
import { notingFailure } from './history/attempts.ts';
import { inputsOfVersion } from './history/history.ts';
import { appliedArtifacts } from './inputs/applied-artifacts.ts';
import type { FoundArtifact } from './inputs/config-map-source.ts';
import { unmetDependency } from './inputs/dependencies.ts';
import { remainingDependent } from './inputs/dependents.ts';
import {
  availableArtifacts,
  currentArtifacts,
  openSources,
  refuseExternalArtifacts,
  refuseOtherNamespaces,
} from './inputs/sources.ts';
import { permitDeletes } from './permit/deletes.ts';
import { Freeze } from './permit/freeze.ts';
import { deployInputs, pruneDeparted } from './pipeline.ts';
import { Remediation } from './remediation.ts';
import type { Run } from './run.ts';
import { loggerFor } from './status/log.ts';
import { renderedInputs, renderVersion } from './version.ts';

/** From the sources, or from the history, to Radius. */
export async function converge(run: Run): Promise<void> {
  const { release, services, outcome } = run;
  if (services.options.noCrossNamespaceRefs) refuseOtherNamespaces(release);
  if (!services.options.featureGates.ExternalArtifact) refuseExternalArtifacts(release);
  if (release.spec.rollbackTo !== undefined) return holdAtVersion(run, release.spec.rollbackTo);

  const { artifacts, hold } = await appliedArtifacts(run);
  if (hold) {
    outcome.failures.push(hold);
    // The spec that is on its way may select other files, so at first the siblings' deletes wait for it too.
    if (services.patience.leftFor(release, hold) === 0) await publishDeclarations(run, 'claim', artifacts);
    return;
  }
  outcome.artifacts = artifacts;
  run.onStart();
  const dependency = await unmetDependency(run, artifacts);
  if (dependency) {
    outcome.failures.push(dependency);
    return publishDeclarations(run, 'declare', artifacts);
  }

  using leases = new DisposableStack();
  const inputs = await readInputs(run, artifacts, leases);
  const remediation = new Remediation(run, inputs);
  if (remediation.isExhausted) await publishDeclarations(run, 'claim', artifacts);
  else remediation.count(await notingFailure(run, inputs, () => deployInputs(run, inputs, 'present')));
  if (remediation.isExhausted) await giveUp(run, remediation);
}

async function readInputs(run: Run, artifacts: FoundArtifact[], leases: DisposableStack): Promise<Inputs> {
  const { release, services, signal } = run;
  const sources = await services.metrics.stage('sources', () =>
    openSources(artifacts, leases, services, signal),
  );
  return { release, sources, ...(await readValues(release, services.kube, signal)) };
}

/**
 * Notes in the inventory what the present sources declare, for a release that may not deploy them. Its siblings
 * delete nothing until they know that. With `claim`, the release also keeps all that it has, for an earlier version.
 */
async function publishDeclarations(
  run: Run,
  how: 'declare' | 'claim',
  known?: FoundArtifact[],
): Promise<void> {
  const { release, services, outcome, signal } = run;
  try {
    const artifacts = known ?? (await currentArtifacts(release, services, signal));
    const present = renderedInputs(run, artifacts);
    if (isDeepStrictEqual(release.status?.inventory?.rendered, present)) return;
    using leases = new DisposableStack();
    const inputs = await readInputs(run, artifacts, leases);
    await using connection = await openConnection(run);
    const { desired } = await renderVersion(run, inputs, connection.context, false);
    const { declarations } = await new Planner(desired, connection.context).plan();
    outcome.journal[how](declarations, present);
  } catch (error) {
    // What the release waits for may be the very cause. Its siblings go on holding their deletes, and name it.
    const { reason } = asFailure(error);
    loggerFor(release, services.log).info({ reason }, 'Could not tell what the sources declare');
  }
}

/** It needs no source, since a source that has gone wrong may be the very reason for it. */
async function holdAtVersion(run: Run, version: number): Promise<void> {
  const { release, services, outcome } = run;
  outcome.artifacts = await availableArtifacts(release, services, run.signal);
  outcome.remediation = undefined;
  const revision = release.status?.history?.find((entry) => entry.version === version)?.revision;
  outcome.heldAt = revision === undefined ? undefined : { version, revision };
  run.onStart();
  const inputs = await inputsOfVersion(run, version);
  outcome.heldArtifacts = inputs.sources;
  await deployInputs(run, inputs, 'requested rollback');
  await publishDeclarations(run, 'claim');
}

async function giveUp(run: Run, remediation: Remediation): Promise<void> {
  const { outcome } = run;
  if (remediation.fallback !== undefined) {
    // From here on the outcome is that of the rollback. The failure lives on in the verdict.
    Object.assign(outcome, { failures: [], files: undefined });
    try {
      await deployInputs(run, await inputsOfVersion(run, remediation.fallback), 'automatic rollback');
    } catch (error) {
      if (error instanceof Superseded) throw error;
      outcome.failures.push(asFailure(error));
    }
  }
  outcome.failures.unshift(...remediation.verdict());
}

/** Deletes the resources of a release that is being deleted. It needs no source and no Secret. */
export async function finalize(run: Run): Promise<void> {
  const { release, services, outcome, signal, inputWatch } = run;
  const { journal } = outcome;
  journal.declareNothing();
  const dependent = remainingDependent(run);
  if (dependent) throw dependent;
  // With nothing to delete, even a Radius that is gone for good must not hold the release.
  if (journal.size === 0 && journal.delegations.size === 0) return;
  run.onStart();
  await using connection = await openConnection(run);
  run.startWaiting();
  const artifacts = await availableArtifacts(release, services, signal);
  await closeDelegations([], connection.context, journal, inputWatch.signal);
  const { policies } = connection;
  const policy = prunePolicy(release, { artifacts, policies }, services, signal);
  outcome.freeze = undefined;
  const gates = {
    policies,
    freeze: new Freeze(run, policies, undefined),
    inputs: { digest: 'deletion', secrets: [] },
  };
  await pruneDeparted(run, connection, policy, (plan) => permitDeletes(run, plan, gates));
}
