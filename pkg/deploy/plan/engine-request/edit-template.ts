import { isRadiusResource } from '../../../arm/resources/foreign.ts';
import { isModule, nestedTemplate, resourceDefinitions, type Template } from '../../../arm/template.ts';
import type { JsonObject } from '../../../base/json/json.ts';

/** From the unevaluated body of a resource to the one that replaces it. */
type Edit = (body: JsonObject, type: string) => JsonObject;

/** A copy of a template, with an edit to each Radius resource that it or its modules write. */
export function editRadiusResources(template: Template, edit: Edit): Template {
  const copy = structuredClone(template);
  editInPlace(copy, edit);
  return copy;
}

function editInPlace(template: Template, edit: Edit): void {
  for (const definition of resourceDefinitions(template).values()) {
    if (isModule(definition)) editInPlace(nestedTemplate(definition) ?? {}, edit);
    else if (isRadiusResource(template, definition) && !definition.existing)
      definition.properties = edit(definition.properties ?? {}, definition.type.replace(/@.*/, ''));
  }
}
