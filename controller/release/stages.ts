import { pruneRelease } from '../../release/prune.ts';
import { readValues } from '../../release/values.ts';
import { closeDelegations } from '../../pkg/deploy/delegate/submissions.ts';
import { asFailure } from '../../pkg/base/failure.ts';
import { openContext } from './context.ts';
import { checkDependencies } from './inputs/dependencies.ts';
import { inputsOfVersion } from './history/history.ts';
import { Remediation } from './remediation.ts';
import { rollOut } from './rollout.ts';
import type { Run } from './run.ts';
import {
  availableArtifacts,
  currentArtifacts,
  openSources,
  refuseOtherNamespaces,
} from './inputs/sources.ts';

/** From the sources, or from the history, to Radius. */
export async function converge(run: Run): Promise<void> {
  const { release, services, outcome, signal } = run;
  if (services.options.noCrossNamespaceRefs) refuseOtherNamespaces(release);
  if (release.spec.rollbackTo !== undefined) return holdAtVersion(run, release.spec.rollbackTo);

  const artifacts = (outcome.artifacts = await currentArtifacts(release, services, signal));
  run.onStart();
  checkDependencies(release, artifacts, services.watches);

  using leases = new DisposableStack();
  const sources = await services.metrics.stage('sources', () =>
    openSources(artifacts, leases, services, signal),
  );
  const inputs = { release, sources, ...(await readValues(release, services.kube, signal)) };

  const remediation = new Remediation(run, inputs);
  if (!remediation.isExhausted) remediation.count(await rollOut(run, inputs, 'present'));
  if (remediation.isExhausted) await giveUp(run, remediation);
}

/** It needs no source, since a source that has gone wrong may be the very reason for it. */
async function holdAtVersion(run: Run, version: number): Promise<void> {
  const { release, services, outcome } = run;
  outcome.artifacts = await availableArtifacts(release, services, run.signal);
  outcome.remediation = undefined;
  const revision = release.status?.history?.find((entry) => entry.version === version)?.revision;
  outcome.heldAt = revision === undefined ? undefined : { version, revision };
  run.onStart();
  await rollOut(run, await inputsOfVersion(run, version), 'requested rollback');
}

async function giveUp(run: Run, remediation: Remediation): Promise<void> {
  const { outcome } = run;
  if (remediation.fallback !== undefined) {
    // From here on the outcome is that of the rollback. The failure lives on in the verdict.
    Object.assign(outcome, { failures: [], files: undefined });
    try {
      await rollOut(run, await inputsOfVersion(run, remediation.fallback), 'automatic rollback');
    } catch (error) {
      outcome.failures.push(asFailure(error));
    }
  }
  outcome.failures.unshift(...remediation.verdict());
}

/** Deletes the resources of a release that is being deleted. It needs no source and no Secret. */
export async function dismantle(run: Run): Promise<void> {
  const { release, services, outcome, signal } = run;
  const { inventory, changes } = outcome;
  for (const { id } of inventory.entries()) inventory.update(id, { departing: true });
  outcome.declared = [];
  // With nothing to delete, even a Radius that is gone for good must not hold the release.
  if (inventory.entries().length === 0 && inventory.handOffs.size === 0) return;
  run.onStart();
  await using context = await openContext(run);
  run.startWaiting();
  const inputs = {
    ...context,
    artifacts: await availableArtifacts(release, services, signal),
    changes,
  };
  await closeDelegations([], inputs);
  outcome.failures.push(
    ...(await services.metrics.stage('prune', () => pruneRelease(release, inputs, services))),
  );
}
