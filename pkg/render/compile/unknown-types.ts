// Bicep takes a type that no extension has for one of Azure's, and only warns. That would hand a typo to Radius's engine.
import { isModule, nestedTemplate, resourceDefinitions, type Template } from '../../arm/template.ts';
import type { Origin } from '../../arm/template-error.ts';
import { stalled } from '../../base/failure.ts';
import { digArray, digObject, digString, type Json } from '../../base/json/json.ts';
import { memo } from '../../base/memo.ts';
import { typeExplainer } from '../../bicep/extensions/unknown-type.ts';
import type { TypeDeclaration } from '../../radius/resource-types/manifest.ts';
import type { CompiledFile } from './compile-file.ts';
import { locateOrigin } from '../template-failure.ts';

const MAX_ERRORS = 10;

/** Compiled templates are shared, so one that has not changed is not searched again. */
const straysByTemplate = new WeakMap<Template, Map<string, Origin>>();

export async function refuseUnknownTypes(
  file: CompiledFile,
  declared: TypeDeclaration[] | undefined,
): Promise<void> {
  const strays = memo(straysByTemplate, file.template, () => findStrays(file.template, [], new Map()));
  if (strays.size === 0) return;

  const explain = await typeExplainer(file.reached, declared);
  const errors: string[] = [];
  for (const [type, origin] of strays) {
    const problem = explain(type);
    if (problem !== undefined) errors.push(`${locateOrigin(file, origin)}: ${problem}`);
    if (errors.length === MAX_ERRORS) break;
  }
  if (errors.length > 0) throw stalled('BuildFailed', errors.join('\n'));
}

/** The first use of each type that is not Microsoft's, and that no extension really has. */
function findStrays(template: Template, modules: string[], strays: Map<string, Origin>): Map<string, Origin> {
  // Bicep passes on hand-written ARM JSON nearly unchecked, and the evaluator reports what it lacks.
  const resources = Object.values(digObject(template as Json, 'resources')).concat(
    digArray(template as Json, 'resources'),
  );
  if (resources.some((resource) => digString(resource, 'type') === undefined)) return strays;
  for (const [name, definition] of resourceDefinitions(template)) {
    const { type, apiVersion } = definition;
    if (isModule(definition)) findStrays(nestedTemplate(definition) ?? {}, [...modules, name], strays);
    // The Kubernetes extension accepts any type, but no group of Kubernetes starts with a capital.
    const alias = definition.import ?? definition.extension;
    const provider = alias && (template.imports?.[alias]?.provider ?? template.extensions?.[alias]?.name);
    const isAzure = alias === undefined || /^(az|azureresourcemanager)$/i.test(provider ?? alias);
    const isStray = isAzure ? !/^microsoft\./i.test(type) : provider === 'Kubernetes' && /^[A-Z]/.test(type);
    const whole = apiVersion === undefined ? type : `${type}@${apiVersion}`;
    if (isStray && !strays.has(whole)) strays.set(whole, { modules, kind: 'resource', name });
  }
  return strays;
}
