// Types go before everything else, since Radius cannot even be asked about a resource of a type that it lacks.
import { canonicalJson, digObject, type Json } from '../../base/json/json.ts';
import { CORE_API_VERSION, registeredType, shortId } from '../../radius/ids.ts';
import type { TypeDeclaration, TypeDefinition } from '../../radius/resource-types/manifest.ts';
import { asFailure, Failure, waiting } from '../../base/failure.ts';
import { Turns } from '../../base/turns.ts';
import { authorizeChange } from '../access/access.ts';
import type { SaveIntent } from '../apply/apply.ts';
import type { Change, Context } from './context.ts';

export interface TypesRequest extends Context {
  types: TypeDeclaration[];
  /** The other release that declares something, if one does. */
  declarer: (id: string) => Promise<string | undefined>;
}

export interface DueType extends TypeDeclaration {
  /** What Radius has now. */
  stored: TypeDefinition | undefined;
}

/** The types that have to be written. It only reads. */
export async function planTypes(request: TypesRequest): Promise<DueType[]> {
  const { observer, inventory } = request;
  const due: DueType[] = [];
  for (const type of request.types) {
    await blaming(type, async () => {
      await authorizeChange(type.id, request);
      const live = await observer.read(type.id, CORE_API_VERSION);
      const isUsable = Object.keys(digObject(live?.record, 'properties', 'apiVersions')).length > 0;
      const stored = isUsable ? (digObject(live?.record, 'properties') as TypeDefinition) : undefined;
      const isOurs = inventory.get(type.id) !== undefined;
      // What someone else has registered is used as it is, however they have described it.
      if (stored && covers(stored, type.definition, isOurs)) return;
      if (stored && !isOurs) await checkTakeover(type.id, request);
      observer.expectType(registeredType(type.id) ?? '');
      due.push({ ...type, stored });
    });
  }
  return due;
}

/** Of releases that declare a new type at the same moment, one comes to own it and the others to use it. */
const registrations = new Turns();

export async function registerTypes(
  request: TypesRequest,
  changes: Change[],
  saveIntent: SaveIntent,
): Promise<void> {
  const { observer, inventory } = request;
  const due = await planTypes(request);
  for (const type of due) {
    const address = { id: type.id, apiVersion: CORE_API_VERSION };
    await registrations.take(type.id, observer.signal, async () => {
      observer.forget(type.id);
      if ((await planTypes({ ...request, types: [type] })).length === 0) return;
      inventory.set({ ...address, files: [type.path] });
      await saveIntent();
      await blaming(type, () =>
        observer.radius.put(address, { properties: type.definition }, undefined, observer.signal),
      );
      changes.push({ id: type.id, action: type.stored ? 'updated' : 'created' });
    });
  }
  if (due.length > 0) observer.forgetTypes();
}

/** A type has no tags, so only inventories say whose it is. */
async function checkTakeover(id: string, { declarer, ownership }: TypesRequest): Promise<void> {
  const other = await declarer(id);
  if (other === undefined && ownership.takeOwnership) return;
  const problem = other
    ? `the release ${other} declares it differently: keep one`
    : 'Radius has another definition of it: set takeOwnership to overwrite that';
  throw waiting('OwnershipConflict', `${shortId(id)}: ${problem}`);
}

function covers(stored: TypeDefinition, wanted: TypeDefinition, withDescriptions: boolean): boolean {
  const versions = Object.keys(wanted.apiVersions);
  const comparable = ({ apiVersions, location, address, ...settings }: TypeDefinition): string => {
    const parts = [
      settings,
      versions.map((version) => apiVersions[version] ?? null),
      wanted.address && address,
    ];
    const text = JSON.stringify(parts, (key, value: unknown) =>
      !withDescriptions && key === 'description' && (typeof value === 'string' || value === null)
        ? undefined
        : value,
    );
    return canonicalJson(JSON.parse(text) as Json);
  };
  return comparable(stored) === comparable(wanted);
}

async function blaming({ at }: TypeDeclaration, work: () => Promise<unknown>): Promise<void> {
  try {
    await work();
  } catch (error) {
    const { kind, reason, message } = asFailure(error, 'DeploymentFailed');
    throw new Failure(kind, reason, reason === 'RadiusUnavailable' ? message : `${at}: ${message}`);
  }
}
