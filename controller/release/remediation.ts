import { FAILURE_REASONS } from '../../api/reasons.ts';
import { runningVersion } from '../../api/release.ts';
import type { HistoryEntry } from '../../api/release-status.ts';
import type { Inputs } from '../../release/render.ts';
import { RECONCILE_ANNOTATION } from '../../pkg/flux/sources.ts';
import { keyedDigest } from '../../pkg/deploy/inventory/digest.ts';
import { redact } from '../../pkg/secrets/redact.ts';
import { shorten } from '../../pkg/runtime/conditions.ts';
import { type Failure, stalled } from '../../pkg/base/failure.ts';
import { allFailures, type Outcome } from './outcome.ts';
import type { Run } from './run.ts';
import { asJson } from './history/snapshot.ts';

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
    const { release } = this.#run;
    return release.spec.remediation?.rollback ? runningVersion(release) : undefined;
  }

  /** `digest` is that of the attempted version. One that was ready before is not to blame when it fails later. */
  count(digest: string): void {
    const { release, outcome } = this.#run;
    const failure = faultOfCommit(outcome);
    if (
      release.spec.remediation === undefined ||
      failure === undefined ||
      digest === this.#runningEntry?.digest
    )
      return;
    const message = shorten(redact(failure.message, outcome.secrets), 2000);
    outcome.remediation = {
      inputs: this.#inputs,
      failures: (outcome.remediation?.failures ?? 0) + 1,
      message,
    };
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

  get #runningEntry(): HistoryEntry | undefined {
    const { release } = this.#run;
    return release.status?.history?.find(({ version }) => version === runningVersion(release));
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
  return counted.find(
    (failure) =>
      failure.reason !== 'HealthCheckFailed' || (isAllWritten && !ofStalledFiles.includes(failure)),
  );
}
