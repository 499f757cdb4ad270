// Says why a Job has failed.
import { dig, digObject, digString, type JsonObject } from '../../base/json/json.ts';
import { errorMessage } from '../../base/thrown.ts';
import { redact } from '../../secrets/redact.ts';
import { containerStatuses, describeExit } from '../../workloads/pod-trouble.ts';
import { secretsRead } from '../../workloads/secret-references.ts';
import type { Pod, Workload } from '../../workloads/workload.ts';
import type { Context } from '../plan/context.ts';

const LOG_LINES = 10;
/** The message has to fit where a file's message or a failed attempt is stored. */
const MOST_CHARACTERS = 1200;

/** Adds to `verdict` how the Job's last pod has ended, and the end of its log. It never fails, so as not to hide the verdict. */
export async function explainJobFailure(job: JsonObject, verdict: string, context: Context): Promise<string> {
  const pods = (await podsOfJob(job, context).catch(() => [])).toSorted((a, b) =>
    (b.metadata.creationTimestamp ?? '').localeCompare(a.metadata.creationTimestamp ?? ''),
  );
  for (const pod of pods) {
    for (const container of containerStatuses(pod)) {
      const exit = dig(container, 'state', 'terminated');
      if (exit === undefined || dig(exit, 'exitCode') === 0) continue;
      const log = await endOfLog(pod, digString(container, 'name') ?? '', context).catch(
        (error: unknown) => `Its log is not shown: ${errorMessage(error)}`,
      );
      return `${verdict}; pod ${pod.metadata.name}: ${describeExit(container, exit)}. ${log}`;
    }
  }
  return verdict;
}

export async function podsOfJob(job: JsonObject, { workloads }: Context): Promise<Pod[]> {
  const owner = { metadata: digObject(job, 'metadata'), spec: digObject(job, 'spec') } as unknown as Workload;
  return (await workloads?.podsOf(owner)) ?? [];
}

/** The log is read as the release's account, since all who can see the release will see it. */
async function endOfLog(pod: Pod, container: string, context: Context): Promise<string> {
  const log = await context.objects.readLog(
    pod.metadata,
    { container, lines: LOG_LINES },
    context.observer.signal,
  );
  // It is masked before it is cut, since what is left of a secret may be too short to be recognised.
  const masked = redact(log, [...context.secrets, ...(await secretValuesOf(pod, context))]).trim();
  if (masked === '') return 'Its log is empty';
  return `Its last lines:\n${masked.slice(-MOST_CHARACTERS).toWellFormed()}`;
}

/** The pod may print a Secret that the release has never seen. */
async function secretValuesOf({ metadata, spec }: Pod, { workloads }: Context): Promise<string[]> {
  const reads = secretsRead(spec).map(async ({ name }) => {
    const secret = await workloads?.readSecret({ namespace: metadata.namespace, name });
    return Object.values(secret?.data ?? {}).map((value) => Buffer.from(value, 'base64').toString());
  });
  return (await Promise.all(reads)).flat();
}
