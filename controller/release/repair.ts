// During a freeze the present sources wait, so drift is repaired from the version that runs.
import { runningVersion, readyCondition } from '../../api/release.ts';
import { asFailure, type Failure } from '../../pkg/base/failure.ts';
import { Superseded } from '../../pkg/deploy/access/permit.ts';
import type { Ownership } from '../../pkg/deploy/inventory/ownership.ts';
import type { Inputs } from '../../release/render.ts';
import { inputsOfVersion } from './history/history.ts';
import { allFailures, type Outcome } from './outcome.ts';
import type { Run } from './run.ts';
import { loggerFor } from './status/log.ts';
import { hasNewInput } from './status/report.ts';

/**
 * What another release has dropped may still be part of its running version, since the freeze holds the delete. If a
 * repair took that, the two releases would take it from each other until the thaw.
 */
export function ownershipForRepair(ownership: Ownership): Ownership {
  return {
    ...ownership,
    async standing(owner, id) {
      const standing = await ownership.standing(owner, id);
      return standing === 'dropped' ? 'holds' : standing;
    },
  };
}

/**
 * The status stays about the present sources. Of the repair it gets only the changes, the writes that failed, and a
 * plan that waits for an approval. It returns that wait, if there is one.
 */
export async function repairRunningVersion(
  run: Run,
  deploy: (run: Run, inputs: Inputs) => Promise<unknown>,
): Promise<Failure | undefined> {
  const { release, outcome, services, signal } = run;
  const version = runningVersion(release);
  // Where the present sources are what runs, their own run repairs.
  const isPresent = readyCondition(release)?.status === 'True' && !hasNewInput(release, outcome);
  if (version === undefined || isPresent) return undefined;

  const aside: Outcome = { ...outcome, failures: [] };
  const repair = { ...run, outcome: aside };
  try {
    await deploy(repair, await inputsOfVersion(repair, version));
  } catch (error) {
    if (error instanceof Superseded || signal.aborted) throw error;
    aside.failures.push(asFailure(error));
  } finally {
    outcome.secrets = aside.secrets;
  }
  for (const failure of allFailures(aside)) {
    const { kind, reason } = failure;
    // Health is judged again with the present sources, and those may well mend what stalls the old version.
    if (kind === 'failed' && reason !== 'HealthCheckFailed') outcome.failures.push(failure);
    else if (kind === 'stalled')
      loggerFor(release, services.log).info({ reason, version }, 'Could not repair the running version');
  }
  const wait = aside.failures.find(({ reason }) => reason === 'ApprovalRequired');
  if (wait) {
    outcome.pendingPlan = aside.pendingPlan;
    outcome.failures.push(wait);
  }
  return wait;
}
