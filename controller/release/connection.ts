import { connect } from '../../release/context.ts';
import { Policies } from '../../release/policy/policies.ts';
import { targetOf } from '../../release/world.ts';
import { objectKey } from '../../pkg/kube/objects.ts';
import { RECONCILE_ANNOTATION } from '../../pkg/flux/sources.ts';
import { keyedDigest } from '../../pkg/deploy/inventory/digest.ts';
import type { Context } from '../../pkg/deploy/plan/context.ts';
import { secretsSeen } from '../../pkg/deploy/plan/secrets-seen.ts';
import type { Writer } from '../../pkg/deploy/writer.ts';
import { redact } from '../../pkg/secrets/redact.ts';
import { policiesOfNamespace } from '../policy/selection.ts';
import { allFailures } from './outcome.ts';
import type { Run } from './run.ts';

export interface Connection extends AsyncDisposable {
  context: Context;
  writer: Writer;
  policies: Policies;
}

/** A run's way to its Radius. Disposing of it tells the outcome which secrets the run's messages may quote. */
export async function openConnection(run: Run): Promise<Connection> {
  const { release, services, outcome, signal } = run;
  const occasion = occasionOf(run);
  outcome.secrets.push(...(await targetOf(release, services).open(signal)).secrets);
  const { journal } = outcome;
  const onRead = (id: string): void => services.readers.note(objectKey(release.metadata), id);
  const policies = new Policies(
    release,
    await policiesOfNamespace(release.metadata.namespace, services, signal),
  );
  const { context, clients } = connect(release, services, { inventory: journal, signal, policies, onRead });
  for (const secret of outcome.secrets) context.secrets.add(secret);
  const onWait: Writer['onWait'] = async (id, message) => {
    if (message === undefined) outcome.waits.delete(id);
    else {
      outcome.waits.set(id, redact(message, await secretsSeen(context)));
      // This only tells watchers, and the run's last write of the status does not depend on it.
      await journal.save().catch(() => undefined);
    }
  };
  return {
    context,
    writer: { ...clients, journal, onWait, occasion },
    policies,
    async [Symbol.asyncDispose]() {
      // Finding the secrets of other releases costs requests, which are saved if no message can quote Radius.
      const isQuiet =
        allFailures(outcome).length === 0 &&
        outcome.health?.status === 'True' &&
        !outcome.drift?.length &&
        outcome.changes.every(({ cause }) => cause === undefined);
      outcome.secrets = outcome.secrets.concat(isQuiet ? [...context.secrets] : await secretsSeen(context));
    },
  };
}

/** See `Writer.occasion`. */
function occasionOf({ release: { metadata }, services, outcome }: Run): string {
  const request = [metadata.generation ?? 0, metadata.annotations?.[RECONCILE_ANNOTATION] ?? ''];
  const digests = (outcome.artifacts ?? []).map(({ artifact }) => artifact.digest);
  const values = [...new Set(outcome.secrets)].sort();
  return keyedDigest(
    services.identity.key,
    [request, digests, values, outcome.remediation?.failures ?? 0],
    8,
  );
}
