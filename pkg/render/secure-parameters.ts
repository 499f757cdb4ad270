import type { Template } from '../arm/template.ts';
import { referencedType } from '../arm/types.ts';

/** The parameters that are secure, or whose type has a secure part. */
export function secureParameters(template: Template): Set<string> {
  const names = Object.entries(template.parameters ?? {}).flatMap(([name, definition]) => {
    // A set visits what is added while it is being iterated, and each part once.
    const parts = new Set<object>([definition]);
    for (const part of parts) {
      for (const [key, value] of Object.entries(part) as [string, unknown][]) {
        if (typeof value === 'object' && value !== null) parts.add(value);
        else if (key === 'type' && /^secure/i.test(String(value))) return name;
        else if (key === '$ref' && typeof value === 'string') parts.add(lookUp(template, value));
      }
    }
    return [];
  });
  return new Set(names);
}

/** A type that is not defined is reported when values are checked. */
function lookUp(template: Template, reference: string): object {
  try {
    return Object(referencedType(template, reference)) as object;
  } catch {
    return {};
  }
}
