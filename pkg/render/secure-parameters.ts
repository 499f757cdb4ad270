import type { Template, TypeDefinition } from '../arm/template.ts';
import { referencedType } from '../arm/types.ts';
import type { Secrets } from '../bicep/scan/taint.ts';

/** The parameters that are secure, or whose type has a secure part. */
export function secureParameters(template: Template): Secrets['parameters'] {
  const secure = Object.entries(template.parameters ?? {}).filter(([, type]) =>
    hasSecurePart(template, type),
  );
  return new Map(secure.map(([name, type]) => [name, plainMembers(template, type)]));
}

function plainMembers(template: Template, declared: TypeDefinition): Set<string> {
  const own = declared.$ref === undefined ? {} : lookUp(template, declared.$ref);
  const { type, properties = {} }: TypeDefinition = { ...own, ...declared };
  const plain = Object.entries(properties).filter(([, member]) => !hasSecurePart(template, member));
  return new Set(type === 'object' ? plain.map(([name]) => name.toLowerCase()) : []);
}

function hasSecurePart(template: Template, type: TypeDefinition): boolean {
  // A set visits what is added while it is being iterated, and each part once.
  const parts = new Set<object>([type]);
  for (const part of parts) {
    for (const [key, value] of Object.entries(part) as [string, unknown][]) {
      if (typeof value === 'object' && value !== null) parts.add(value);
      else if (key === 'type' && /^secure/i.test(String(value))) return true;
      else if (key === '$ref' && typeof value === 'string') parts.add(lookUp(template, value));
    }
  }
  return false;
}

/** A type that is not defined is reported when values are checked. */
function lookUp(template: Template, reference: string): object {
  try {
    return Object(referencedType(template, reference)) as object;
  } catch {
    return {};
  }
}
