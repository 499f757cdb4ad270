import { ConditionType, FAILURE_REASONS } from '../../api/reasons.ts';
import { DEFAULT_TIMEOUT, runningVersion } from '../../api/release.ts';
import type { HistoryEntry } from '../../api/release-status.ts';
import type { Inputs } from '../../release/render.ts';
import { RECONCILE_ANNOTATION } from '../../pkg/flux/sources.ts';
import { keyedDigest } from '../../pkg/deploy/inventory/digest.ts';
import { redact } from '../../pkg/secrets/redact.ts';
import { findCondition, shorten } from '../../pkg/runtime/conditions.ts';
import { parseDuration } from '../../pkg/base/duration.ts';
import { timestamp } from '../../pkg/base/time.ts';
import { type Failure, stalled } from '../../pkg/base/failure.ts';
import { allFailures, type Outcome } from './outcome.ts';
import type { Run } from './run.ts';
import { asJson } from './history/snapshot.ts';

/** Call it when a version has been recorded. If that has replaced another, a rollback can go back there for a while. */
export function startProbation({ release, outcome }: Run): void {
  const fallback = runningVersion(release);
  if (fallback === undefined || fallback === outcome.runningVersion) return;
  const until = new Date(Date.now() + parseDuration(release.spec.timeout ?? DEFAULT_TIMEOUT));
  outcome.probation = release.spec.remediation?.rollback ? { fallback, until: timestamp(until) } : undefined;
}

/** Counts the failed attempts at one set of inputs. Any change of input starts again from nothing. */
export class Remediation {
  readonly #run: Run;
  readonly #inputs: string;

  constructor(run: Run, { sources, secrets, configMaps }: Inputs) {
    const { generation, annotations } = run.release.metadata;
    const digests = sources.map(({ artifact }) => artifact.digest);
    this.#run = run;
    this.#inputs = keyedDigest(
      run.services.identity.key,
      asJson([generation, annotations?.[RECONCILE_ANNOTATION], digests, secrets, configMaps]),
    );
    if (run.outcome.remediation?.inputs !== this.#inputs) run.outcome.remediation = undefined;

    // A version that was unhealthy when its probation ran out stays on it until it has recovered.
    const wasHealthy =
      findCondition(run.release.status?.conditions, ConditionType.Healthy)?.status === 'True';
    if (wasHealthy && Date.now() > Date.parse(run.outcome.probation?.until ?? ''))
      run.outcome.probation = undefined;
  }

  get isExhausted(): boolean {
    const { release, outcome } = this.#run;
    return (
      release.spec.remediation !== undefined &&
      (outcome.remediation?.failures ?? 0) > (release.spec.remediation.retries ?? 0)
    );
  }

  /** The version to go back to, if the release asks for that and has one. */
  get fallback(): number | undefined {
    return this.#run.release.spec.remediation?.rollback ? this.#runningVersion : undefined;
  }

  /** `digest` is that of the attempted version. One that has passed its probation is not to blame when it fails. */
  count(digest: string): void {
    const { release, outcome } = this.#run;
    const failure = faultOfCommit(outcome);
    if (release.spec.remediation === undefined || failure === undefined) return;
    const wasReady = digest === this.#runningEntry?.digest;
    const isOnProbation =
      wasReady && release.spec.remediation.rollback && failure.reason === 'HealthCheckFailed';
    const probation = isOnProbation ? outcome.probation : undefined;
    if (wasReady && probation === undefined) return;
    const message = shorten(redact(failure.message, outcome.secrets), 2000);
    outcome.remediation = {
      inputs: this.#inputs,
      failures: (outcome.remediation?.failures ?? 0) + 1,
      message,
    };
    if (probation && this.isExhausted) {
      outcome.runningVersion = probation.fallback;
      outcome.probation = undefined;
    }
  }

  /** Call it after the rollback, if there is one. */
  verdict(): Failure[] {
    const { outcome } = this.#run;
    const { failures = 0, message = '' } = outcome.remediation ?? {};
    const target = `version ${this.fallback ?? 0} (${this.#runningEntry?.revision ?? 'not in the history'})`;
    const rollback =
      this.fallback === undefined
        ? ''
        : allFailures(outcome).length === 0
          ? ` and rolled back to ${target}`
          : ` and could not roll back to ${target}`;
    const attempts = failures === 1 ? '1 attempt' : `${failures} attempts`;
    const summary = `gave up after ${attempts}${rollback}: commit a fix, or request a reconcile to try again`;
    return [summary, message].map((line) => stalled('RetriesExceeded', line));
  }

  get #runningVersion(): number | undefined {
    return this.#run.outcome.runningVersion ?? runningVersion(this.#run.release);
  }

  get #runningEntry(): HistoryEntry | undefined {
    return this.#run.outcome.history?.find(({ version }) => version === this.#runningVersion);
  }
}

function faultOfCommit(outcome: Outcome): Failure | undefined {
  const failures = allFailures(outcome);
  const counted = failures.filter(({ reason }) => FAILURE_REASONS[reason].countsAsRetry);
  // While a write is held up or has met an outage, an unhealthy workload may be the very one that it would mend.
  const isAllWritten =
    !outcome.unsettled?.length && failures.every((each) => each.kind === 'stalled' || counted.includes(each));
  // A file that has stalled writes nothing, so its workloads say nothing about the commit.
  const ofStalledFiles = (outcome.files ?? []).flatMap((file) =>
    file.failures.some(({ kind }) => kind === 'stalled') ? file.failures : [],
  );
  // Pods that run again and only have to stay up have not failed a second time.
  const blamesHealth = isAllWritten && !outcome.health?.isRecovering;
  return counted.find(
    (failure) =>
      failure.reason !== 'HealthCheckFailed' || (blamesHealth && !ofStalledFiles.includes(failure)),
  );
}
