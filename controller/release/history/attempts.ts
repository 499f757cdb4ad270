// The attempts that never became a version, so that the history can show them.
import { FAILURE_REASONS } from '../../../api/reasons.ts';
import type { FailedAttempt } from '../../../api/release-status.ts';
import { bySeverity, Failure } from '../../../pkg/base/failure.ts';
import { DeadlineExceeded, timestamp } from '../../../pkg/base/time.ts';
import { keyedDigest } from '../../../pkg/deploy/inventory/digest.ts';
import { redact } from '../../../pkg/secrets/redact.ts';
import { causesOf, sourceRevisions } from '../../../release/history/compare.ts';
import type { Inputs } from '../../../release/render.ts';
import { allFailures } from '../outcome.ts';
import type { Run } from '../run.ts';
import { hasNewInput } from '../status/report.ts';
import { shortenStored } from '../status/status-size.ts';
import { abridged, runningEntry, snapshotOf } from './history.ts';

const KEPT_ATTEMPTS = 5;
const MAX_MESSAGE_BYTES = 500;

/** Runs `deploy`, and enters the attempt in the outcome if it fails through a fault of its inputs. */
export async function notingFailure<T>(run: Run, inputs: Inputs, deploy: () => Promise<T>): Promise<T> {
  const result = await deploy().catch(async (error: unknown) => {
    if (error instanceof Failure) await noteAttempt(run, inputs, [error]);
    throw error;
  });
  await noteAttempt(run, inputs, allFailures(run.outcome));
  return result;
}

async function noteAttempt(run: Run, { sources }: Inputs, failures: Failure[]): Promise<void> {
  const { release, services, outcome, signal } = run;
  const failure = bySeverity(failures).find(
    ({ kind, reason }) => kind === 'stalled' || FAILURE_REASONS[reason].countsAsRetry,
  );
  const isShutDown = signal.aborted && !(signal.reason instanceof DeadlineExceeded);
  if (failure === undefined || isShutDown) return;

  const { rendered, failedAttempts = [] } = outcome;
  const running = runningEntry(outcome);
  // A version that was healthy and fails later is no new attempt.
  if (rendered ? rendered.digest === running?.digest : !hasNewInput(release, outcome)) return;
  const artifacts = sources.map(({ artifact }) => artifact.digest);
  const digest =
    rendered?.digest ?? keyedDigest(services.identity.key, [release.metadata.generation ?? 0, artifacts]);
  if (failedAttempts[0]?.digest === digest && failedAttempts[0].previous === running?.version) return;

  const attempt: FailedAttempt = {
    digest,
    failedAt: timestamp(new Date()),
    reason: failure.reason,
    message: shortenStored(redact(failure.message, outcome.secrets), MAX_MESSAGE_BYTES),
    previous: running?.version,
    sources: sourceRevisions(sources),
    // The attempt's own failure matters more than its causes, and must not be replaced by a failure to read them.
    causes: await causesOfAttempt(run).catch(() => undefined),
  };
  outcome.failedAttempts = [attempt, ...failedAttempts].slice(0, KEPT_ATTEMPTS);
}

async function causesOfAttempt(run: Run): Promise<string[] | undefined> {
  const { rendered } = run.outcome;
  if (rendered === undefined) return undefined;
  // It has a signal of its own, since the attempt may have failed by using up the release's timeout.
  const earlier = await snapshotOf(
    { ...run, signal: new AbortController().signal },
    runningEntry(run.outcome),
  );
  return earlier && abridged(causesOf(earlier, await rendered.recorder.snapshot(0)));
}
