import { contextOf } from '../../release/plan.ts';
import { targetOf } from '../../release/world.ts';
import { objectKey } from '../../pkg/kube/objects.ts';
import type { Context } from '../../pkg/deploy/plan/context.ts';
import { secretsMet } from '../../pkg/deploy/plan/secrets-met.ts';
import { allFailures } from './outcome.ts';
import type { Run } from './run.ts';

/** A run's view of its Radius. Disposing of it tells the outcome which secrets its messages may quote. */
export async function openContext({
  release,
  services,
  outcome,
  signal,
}: Run): Promise<Context & AsyncDisposable> {
  outcome.secrets.push(...(await targetOf(release, services).open(signal)).secrets);
  const onRead = (id: string): void => services.readers.note(objectKey(release.metadata), id);
  const context = contextOf(release, services, { inventory: outcome.inventory, signal, onRead });
  return {
    ...context,
    async [Symbol.asyncDispose]() {
      const isQuiet = allFailures(outcome).length === 0 && outcome.health?.status === 'True';
      outcome.secrets = outcome.secrets.concat(isQuiet ? [...context.secrets] : await secretsMet(context));
    },
  };
}
