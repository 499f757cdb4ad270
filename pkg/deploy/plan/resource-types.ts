// Types go before everything else, since Radius cannot even be asked about a resource of a type that it lacks.
import { canonicalJson, digObject, type Json } from '../../base/json/json.ts';
import { CORE_API_VERSION, registeredType, shortId } from '../../radius/ids.ts';
import type { TypeDeclaration, TypeDefinition } from '../../radius/resource-types/manifest.ts';
import { definitionToWrite } from '../../radius/resource-types/registry.ts';
import { Failure, waiting } from '../../base/failure.ts';
import { authorizeChange } from '../access/access.ts';
import type { Context } from './context.ts';
import { classify } from './failures.ts';

export interface DueType extends TypeDeclaration {
  /** What Radius has now. */
  stored: TypeDefinition | undefined;
}

/** The types that have to be written. It only reads. */
export async function planTypes(types: TypeDeclaration[], context: Context): Promise<DueType[]> {
  const { observer, inventory } = context;
  const due: DueType[] = [];
  for (const type of types) {
    await blaming(type, async () => {
      await authorizeChange(type.id, context);
      const live = await observer.read(type.id, CORE_API_VERSION);
      const isUsable = Object.keys(digObject(live?.record, 'properties', 'apiVersions')).length > 0;
      const stored = isUsable ? (digObject(live?.record, 'properties') as TypeDefinition) : undefined;
      const isOurs = inventory.get(type.id) !== undefined;
      const hasRegistered = (id: string): boolean => inventory.get(id) !== undefined;
      const definition = definitionToWrite(type, live, { types, hasRegistered });
      // What someone else has registered is used as it is, however they have described it.
      if (stored && covers(stored, definition, isOurs)) return;
      if (stored && !isOurs) await checkTakeover(type.id, context);
      const name = registeredType(type.id) ?? '';
      observer.expectType(name);
      observer.schemas.expect(name, definition.capabilities, definition.apiVersions);
      due.push({ ...type, definition, stored });
    });
  }
  return due;
}

/** A type has no tags, so only inventories say whose it is. */
async function checkTakeover(id: string, { ownership }: Context): Promise<void> {
  const other = await ownership.heir(id);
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
      wanted.address === null ? null : address,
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

/** Puts the place of the type's declaration before whatever goes wrong. */
export async function blaming({ at }: TypeDeclaration, work: () => Promise<unknown>): Promise<void> {
  try {
    await work();
  } catch (error) {
    const { kind, reason, message } = classify(error);
    throw new Failure(kind, reason, reason === 'RadiusUnavailable' ? message : `${at}: ${message}`);
  }
}
