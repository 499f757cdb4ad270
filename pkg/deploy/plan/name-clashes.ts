// Radius lets two resources make the same Kubernetes object, and each would then overwrite the other's.
import { failed, waiting } from '../../base/failure.ts';
import { digObject, digString, type JsonObject } from '../../base/json/json.ts';
import { Turns } from '../../base/turns.ts';
import {
  CORE_API_VERSION,
  foldedName,
  foldId,
  idOf,
  isCoreEnvironmentId,
  isEnvironmentId,
  parseResourceId,
  shortId,
  traitsOf,
} from '../../radius/ids.ts';
import { namespaceOf } from '../../radius/namespaces.ts';
import type { Observer } from '../../radius/observer.ts';
import { managedOutputs, outputObjects } from '../../radius/recipes/outputs.ts';
import { packsOf, servedTypes } from '../../radius/recipes/packs.ts';
import { traitsOfType } from '../../radius/resource-types/traits.ts';
import { type WorkloadKey, workloadsOf } from '../../workloads/workload.ts';
import { containerWorkload } from './container-workload.ts';
import type { Context } from './context.ts';
import type { Write } from './plan.ts';

/** What the check before a write reads. */
interface Readers {
  observer: Observer;
  workloads?: { read(key: WorkloadKey): Promise<object | undefined> };
}

/** One commit can start the releases of two teams at once, and each has to see what the other has sent. */
const reservations = new Turns();

/**
 * Throws if a resource that is new to its environment would replace another group's objects. Otherwise no other
 * write of this process takes the name until the result is called, which is due once Radius has the resource.
 */
export async function reserveName(write: Write, body: JsonObject, context: Readers): Promise<() => void> {
  const { id, assessment } = write;
  const { observer } = context;
  const { promise: released, resolve } = Promise.withResolvers<undefined>();
  const release = (): void => resolve(undefined);
  if (assessment.live === undefined) await checkDeploymentIsFree(id, body, context);
  if (!usesRecipe(write) || isSameEnvironment(assessment.live?.record, body)) return release;
  // Radius finds an environment by the group and name in any ID, so another spelling would get round the check.
  if (!isEnvironmentId(environmentOf(body)))
    throw failed(
      'DeploymentFailed',
      "its environment is not the ID of one: use an environment's id as it is",
    );
  if (!isCoreEnvironmentId(environmentOf(body))) return release;

  const namespace = await namespaceOfResource(body, observer);
  const reserved = Promise.withResolvers<undefined>();
  const turn = reservations.take(`${namespace ?? ''}/${foldedName(id)}`, observer.signal, async () => {
    await checkNameIsFree(id, body, observer);
    reserved.resolve(undefined);
    await released;
  });
  // A run that is cut short during the check must not keep the name.
  turn.catch(release);
  await Promise.race([reserved.promise, turn]);
  return release;
}

/**
 * A recipe may give its objects any names, so only its outputs show for certain what it has written over.
 * Throws if another resource has one of those that the last deployment did not have.
 */
export async function checkOutputsAreOwn(
  write: Write,
  record: JsonObject | undefined,
  earlier: JsonObject | undefined,
  { observer }: Context,
): Promise<void> {
  if (record === undefined || !usesRecipe(write) || !isCoreEnvironmentId(environmentOf(record))) return;
  const known = new Set(objectsOf(earlier));
  const added = new Set(objectsOf(record).filter((object) => !known.has(object)));
  if (added.size === 0) return;
  const workloads = new Set(workloadsOf(record));
  for (const other of await neighboursOf(write.id, record, observer)) {
    // One team's resources may share an object on purpose, though never their pods.
    const shared = isSameGroup(write.id, idOf(other))
      ? workloadsOf(other).find((key) => workloads.has(key))
      : objectsOf(other).find((object) => added.has(object));
    if (shared === undefined) continue;
    // This is no `OwnershipConflict`, which would take the resource out of the inventory although it has been written.
    throw failed(
      'DeploymentFailed',
      `its recipe has overwritten ${shared}, which ${shortId(idOf(other), '')} makes too: give one of them another name`,
    );
  }
}

/** Radius keeps the namespaces of `Applications.Core` apart only within a group. */
async function checkDeploymentIsFree(
  id: string,
  body: JsonObject,
  { observer, workloads }: Readers,
): Promise<void> {
  const key = await containerWorkload(id, body, observer);
  if (key === undefined || (await workloads?.read(key)) === undefined) return;

  const type = { type: parseResourceId(id)?.type ?? '', apiVersion: CORE_API_VERSION };
  const containers = await observer.radius.list(type, undefined, observer.signal);
  const other = containers.find((each) => workloadsOf(each).includes(key));
  if (other === undefined || foldId(idOf(other)) === foldId(id)) return;
  throw waiting(
    'OwnershipConflict',
    `${shortId(id)} would overwrite ${key}, which ${shortId(idOf(other), '')} runs: use another namespace or name`,
  );
}

/** Recipes name their objects after the resource, whatever its type, and all go into the environment's namespace. */
async function checkNameIsFree(id: string, body: JsonObject, observer: Observer): Promise<void> {
  const [name, namespace] = [foldedName(id), await namespaceOfResource(body, observer)];
  const isBeside = async (other: JsonObject): Promise<boolean> =>
    isSameEnvironment(other, body) ||
    (namespace !== undefined && (await namespaceOfResource(other, observer)) === namespace);

  for (const other of await neighboursOf(id, body, observer)) {
    if (isSameGroup(id, idOf(other))) continue;
    const hasObject = outputObjects(other).some((each) => each.name === name && each.namespace === namespace);
    if (!hasObject && !(foldedName(idOf(other)) === name && mayUseItsName(other) && (await isBeside(other))))
      continue;
    throw waiting(
      'OwnershipConflict',
      `${shortId(id)} could overwrite the objects of ${shortId(idOf(other), '')}, which has that name in the same namespace: use another name or environment`,
    );
  }
}

/** A record without outputs proves nothing, since Radius drops them with each write and lists no Helm release. */
function mayUseItsName(record: JsonObject): boolean {
  const outputs = managedOutputs(record);
  return (
    outputs.length === 0 || outputs.some((output) => foldedName(output).includes(foldedName(idOf(record))))
  );
}

/** The other resources, of every group, whose type has a recipe in the environment of this body. */
async function neighboursOf(id: string, body: JsonObject, observer: Observer): Promise<JsonObject[]> {
  const propertiesOf = async (each: string): Promise<JsonObject> =>
    digObject((await observer.read(each))?.record, 'properties');
  const environment = environmentOf(body);
  const served = await servedTypes(packsOf(environment, await propertiesOf(environment)), propertiesOf);
  const lists = (await observer.types())
    .filter(({ type }) => served.has(type.toLowerCase()) && traitsOfType(type).family === 'dynamic')
    .map((type) => observer.radius.list(type, undefined, observer.signal));
  return (await Promise.all(lists)).flat().filter((other) => foldId(idOf(other)) !== foldId(id));
}

function usesRecipe({ id, assessment }: Write): boolean {
  return traitsOf(id).family === 'dynamic' && !assessment.schema?.isManual;
}

/** Undefined unless the resource is in a `Radius.Core` environment that names one. */
async function namespaceOfResource(body: JsonObject, observer: Observer): Promise<string | undefined> {
  const id = environmentOf(body);
  return isCoreEnvironmentId(id)
    ? namespaceOf(digObject((await observer.read(id))?.record, 'properties'))
    : undefined;
}

function objectsOf(record: JsonObject | undefined): string[] {
  return outputObjects(record).flatMap(({ kind, namespace, name }) =>
    namespace === undefined ? [] : `the ${kind} ${namespace}/${name}`,
  );
}

function environmentOf(body: JsonObject | undefined): string {
  return digString(body, 'properties', 'environment') ?? '';
}

function isSameEnvironment(one: JsonObject | undefined, other: JsonObject): boolean {
  return foldId(environmentOf(one)) === foldId(environmentOf(other));
}

function isSameGroup(one: string, other: string): boolean {
  return parseResourceId(foldId(one))?.group === parseResourceId(foldId(other))?.group;
}
