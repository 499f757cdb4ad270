import { conceal, isValueObject, revealKnown, type Value, type ValueObject } from '../../../arm/value.ts';
import { childPointer } from '../../../base/json/pointer.ts';
import type { TypeSchema } from '../../../radius/resource-types/schema.ts';

/** Marks the fields of a body that its schema calls sensitive, so that they are masked like secure values. */
export function concealSensitive(
  body: ValueObject,
  schema: Pick<TypeSchema, 'sensitivePointers'> | undefined,
): ValueObject {
  const pointers = new Set(schema?.sensitivePointers(revealKnown(body)));
  const mark = (part: Value, pointer: string): Value => {
    if (pointers.has(pointer)) return conceal(part);
    if (Array.isArray(part)) return part.map((item, index) => mark(item, childPointer(pointer, index)));
    if (!isValueObject(part)) return part;
    return Object.fromEntries(
      Object.entries(part).map(([key, member]) => [key, mark(member, childPointer(pointer, key))]),
    );
  };
  return pointers.size === 0 ? body : (mark(body, '') as ValueObject);
}
