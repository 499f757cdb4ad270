import type { Template, TypeDefinition } from '../../arm/template.ts';
import { lookUpType, typeParts } from '../../arm/types.ts';
import type { Secrets } from '../../bicep/scan/taint.ts';

/** The parameters that are secure, or whose type has a secure part. */
export function secureParameters(template: Template): Secrets['parameters'] {
  const secure = Object.entries(template.parameters ?? {}).filter(([, type]) =>
    hasSecurePart(template, type),
  );
  return new Map(secure.map(([name, type]) => [name, plainMembers(template, type)]));
}

function plainMembers(template: Template, declared: TypeDefinition): Set<string> {
  const own = declared.$ref === undefined ? {} : lookUpType(template, declared.$ref);
  const { type, properties = {} }: TypeDefinition = { ...own, ...declared };
  const plain = Object.entries(properties).filter(([, member]) => !hasSecurePart(template, member));
  return new Set(type === 'object' ? plain.map(([name]) => name.toLowerCase()) : []);
}

function hasSecurePart(template: Template, type: TypeDefinition): boolean {
  return typeParts(template, type).some(
    (part) => 'type' in part && typeof part.type === 'string' && /^secure/i.test(part.type),
  );
}
