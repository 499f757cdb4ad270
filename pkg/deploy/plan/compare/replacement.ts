// Changes that Radius refuses to make in place, or would make by leaving the old objects running.
import { digObject, digString, type JsonObject } from '../../../base/json/json.ts';
import type { Address } from '../../../radius/api.ts';
import {
  foldedType,
  foldId,
  hasOwnNamespace,
  isCoreEnvironmentId,
  isEnvironmentId,
  shortId,
  traitsOf,
} from '../../../radius/ids.ts';
import { stalled } from '../../../base/failure.ts';
import type { InventoryEntry } from '../../inventory/inventory.ts';
import type { Round } from '../context.ts';
import { applicationNamespace, namespaceOf } from '../../../radius/namespaces.ts';
import { isFailedState, provisioningState } from '../../../radius/polling.ts';

/** Why a declaration cannot be deployed over what exists, if it cannot. */
export async function replacementNeed(
  address: Address,
  body: JsonObject,
  live: JsonObject | undefined,
  context: Round,
): Promise<string | undefined> {
  const { id } = address;
  if (live === undefined) return isEnvironmentId(id) ? renamedEnvironment(id, body, context) : undefined;
  const { family } = traitsOf(id);
  if (family === 'dynamic') return movedRecipe(address, body, live, context);
  if (isCoreEnvironmentId(id))
    return movedNamespace(
      namespaceOf(digObject(live, 'properties')),
      namespaceOf(digObject(body, 'properties')),
    );
  if (family !== 'applications') return undefined;

  const move = movedTo('application', body, live) ?? movedTo('environment', body, live);
  if (move !== undefined || !hasOwnNamespace(id)) return move;
  return movedNamespace(
    digString(live, 'properties', 'status', 'compute', 'namespace'),
    await applicationNamespace(id, body, context.propertiesOf),
  );
}

function movedTo(field: string, body: JsonObject, live: JsonObject): string | undefined {
  const [wanted, stored] = [body, live].map((holder) => digString(holder, 'properties', field));
  return wanted && stored && foldId(wanted) !== foldId(stored)
    ? `cannot move to the ${field} ${shortId(wanted, '')}`
    : undefined;
}

function movedNamespace(stored: string | undefined, wanted: string | undefined): string | undefined {
  return wanted && stored && wanted.toLowerCase() !== stored.toLowerCase()
    ? `cannot move from the namespace ${stored} to ${wanted}`
    : undefined;
}

/** Radius would run the recipe in the new place, and forget all that it has made in the old one. */
async function movedRecipe(
  address: Address,
  body: JsonObject,
  live: JsonObject,
  { inventory, observer }: Round,
): Promise<string | undefined> {
  // The application chooses an `Applications.Core` namespace, and its name is part of the key of Terraform's state.
  const mayChangeApplication =
    isCoreEnvironmentId(digString(live, 'properties', 'environment') ?? '') &&
    digString(live, 'properties', 'status', 'recipe', 'templateKind') !== 'terraform';
  const [wanted, stored] = [body, live].map((holder) =>
    foldId(digString(holder, 'properties', 'application') ?? ''),
  );
  const move =
    movedTo('environment', body, live) ??
    (mayChangeApplication || wanted === stored ? undefined : 'cannot change its application');
  // A resource that failed because its environment has no recipe for it cannot be deleted, and so has to be able to move.
  if (move === undefined || wasNeverDeployed(inventory.get(address.id), live)) return undefined;
  return (await observer.schemas.of(address))?.isManual ? undefined : move;
}

/** Whether the resource has failed, and the release knows of no deployment of it that succeeded. */
export function wasNeverDeployed(entry: InventoryEntry | undefined, live: JsonObject): boolean {
  return entry?.fingerprint === undefined && isFailedState(provisioningState(live));
}

/** `isOthers`: the resource is not in the release's inventory, so removing its declaration would not delete it. */
export function replacementRequired(at: string, id: string, need: string, isOthers = false): Error {
  const first = isOthers ? 'this release did not make it, so set takeOwnership, then ' : '';
  return stalled(
    'ReplacementRequired',
    `${at}: ${shortId(id)} ${need}. Radius has to delete and recreate it: ${first}remove it in one commit and add it in the next, or revert`,
  );
}

/** A group cannot have two environments in one namespace, and the old one is only pruned after the new one exists. */
async function renamedEnvironment(
  id: string,
  body: JsonObject,
  { observer, undeclared }: Round,
): Promise<string | undefined> {
  const namespace = namespaceOf(digObject(body, 'properties'));
  for (const other of undeclared.filter((entry) => foldedType(entry.id) === foldedType(id))) {
    const live = await observer.read(other.id, other.apiVersion);
    if (namespace && namespaceOf(digObject(live?.record, 'properties')) === namespace) {
      return `cannot take over the namespace ${namespace} from ${shortId(other.id)}`;
    }
  }
  return undefined;
}
