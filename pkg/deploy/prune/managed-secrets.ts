// A resource is not gone until its managed secret is, since that needs the environment and its recipe to be deleted.
import { errorMessage } from '../../base/thrown.ts';
import type { Address } from '../../radius/api.ts';
import { lacksRecipe, RadiusError } from '../../radius/errors.ts';
import { shortId } from '../../radius/ids.ts';
import { isFailedAndEmpty, managedSecretAddress, readSettled } from '../../radius/recipes/managed-secrets.ts';
import { ownerOf } from '../../radius/tags.ts';
import type { InputWatch } from '../access/permit.ts';
import type { Context } from '../plan/context.ts';
import type { Writer } from '../writer.ts';

export const NEVER_HAD_A_RECIPE = 'it never had a recipe, and Radius cannot delete it without one';

/** The managed secret of a resource, if it exists. The resource itself may be gone. */
export async function findManagedSecret(owner: Address, { observer }: Context): Promise<Address | undefined> {
  if (!(await observer.schemas.of(owner))?.managesSecret) return undefined;
  const secret = managedSecretAddress(owner.id);
  observer.forget(secret.id);
  const live = await observer.read(secret.id, secret.apiVersion);
  return live && ownerOf(live.record) === undefined ? secret : undefined;
}

/** Call it once the owner is gone. Radius has begun this delete, unless a failed update made it forget the secret. */
export async function deleteManagedSecret(
  secret: Address,
  inputWatch: InputWatch,
  { context: { observer }, writer }: { context: Context; writer: Writer },
): Promise<void> {
  const live = await readSettled(secret, observer, inputWatch.signal);
  if (live === undefined) return;
  inputWatch.check();
  try {
    await writer.radius.delete(secret, live, observer.signal, { until: inputWatch.signal });
  } catch (error) {
    if (!(error instanceof RadiusError)) throw error;
    if (!lacksRecipe(error) || !isFailedAndEmpty(live.record))
      throw new Error(`its secret ${shortId(secret.id)} remains: ${errorMessage(error)}`, { cause: error });
    writer.journal.report({ id: secret.id, action: 'let go', cause: NEVER_HAD_A_RECIPE, isUnwanted: true });
  }
}
