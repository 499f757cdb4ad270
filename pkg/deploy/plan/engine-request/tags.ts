import { quoted } from '../../../arm/expression/lexer.ts';
import { findMember, type Template } from '../../../arm/template.ts';
import { isJsonObject, type Json } from '../../../base/json/json.ts';
import { editRadiusResources } from './edit-template.ts';

/** A copy of a template in which each Radius resource that it or its modules write has one more tag. */
export function withTag(template: Template, name: string, value: string): Template {
  return editRadiusResources(template, (body) => {
    const [key, tags] = findMember(body, 'tags') ?? ['tags', null];
    return { ...body, [key]: extended(tags, name, value) };
  });
}

function extended(tags: Json, name: string, value: string): Json {
  const expression = typeof tags === 'string' ? /^\[(?!\[)(.*)\]$/s.exec(tags)?.[1] : undefined;
  if (expression === undefined) return { ...(isJsonObject(tags) ? tags : {}), [name]: value };
  // An optional parameter gives null, which union() refuses.
  return `[union(coalesce(${expression}, createObject()), createObject(${quoted(name)}, ${quoted(value)}))]`;
}
