// Changes that Radius refuses to make in place.
import { digObject, digString, type JsonObject } from '../../../base/json/json.ts';
import {
  foldedType,
  foldId,
  hasOwnNamespace,
  isEnvironmentId,
  shortId,
  traitsOf,
} from '../../../radius/ids.ts';
import { stalled } from '../../../base/failure.ts';
import type { Round } from '../context.ts';
import { applicationNamespace, namespaceOf } from '../../../radius/namespaces.ts';

/** Why a declaration cannot be deployed over what exists, if it cannot. */
export async function replacementNeed(
  id: string,
  body: JsonObject,
  live: JsonObject | undefined,
  context: Round,
): Promise<string | undefined> {
  if (live === undefined) return isEnvironmentId(id) ? renamedEnvironment(id, body, context) : undefined;
  if (traitsOf(id).family !== 'applications') return undefined;

  for (const field of ['application', 'environment']) {
    const [wanted, stored] = [body, live].map((holder) => digString(holder, 'properties', field));
    if (wanted && stored && foldId(wanted) !== foldId(stored))
      return `cannot move to the ${field} ${shortId(wanted, '')}`;
  }
  const stored = digString(live, 'properties', 'status', 'compute', 'namespace');
  const wanted = hasOwnNamespace(id) ? await applicationNamespace(id, body, context.propertiesOf) : undefined;
  return wanted && stored && wanted.toLowerCase() !== stored
    ? `cannot move from the namespace ${stored} to ${wanted}`
    : undefined;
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
