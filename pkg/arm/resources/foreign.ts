// Which declarations only Radius's engine can deploy, and the words for why.
import { isJsonObject } from '../../base/json/json.ts';
import { isModule, type ResourceDefinition, type Template, versionedType } from '../template.ts';

const FOREIGN_EXTENSIONS = /^(kubernetes|aws|az|azureresourcemanager|microsoftgraph)/i;
const RADIUS_TYPE = /^(?!aws\.|microsoft\.)[a-z]\w*(\.\w+)+\/[a-z][\w-]*@[\w.-]+$/i;
const SCOPE_KEYS = ['resourceGroup', 'subscriptionId', 'scope', 'location'];

export function isRadiusResource(template: Template, definition: ResourceDefinition): boolean {
  const extension = extensionOf(template, definition);
  return (
    extension !== undefined &&
    !FOREIGN_EXTENSIONS.test(extension) &&
    RADIUS_TYPE.test(versionedType(definition))
  );
}

/** Whether only Radius's engine can tell what a declaration deploys, and under which ID. */
export function isForeign(template: Template, definition: ResourceDefinition): boolean {
  return isModule(definition)
    ? foreignModule(definition) !== undefined
    : !isRadiusResource(template, definition);
}

function extensionOf({ imports, extensions }: Template, definition: ResourceDefinition): string | undefined {
  const alias = definition.import ?? definition.extension;
  return alias && (imports?.[alias]?.provider ?? extensions?.[alias]?.name ?? alias);
}

/** A noun phrase for a resource that is not Radius's. */
export function foreignResource(template: Template, definition: ResourceDefinition): string | undefined {
  if (isRadiusResource(template, definition)) return undefined;
  const { type, apiVersion } = definition;
  if (/^Microsoft\./i.test(type)) return `the Azure resource type ${type}`;
  const extension = extensionOf(template, definition) ?? 'az';
  // Bicep takes any type that it does not find for one of Azure's.
  return /^(az|azureresourcemanager)$/i.test(extension)
    ? `the type ${apiVersion === undefined ? type : `${type}@${apiVersion}`}, which comes from none of the file's extensions`
    : `the type ${versionedType(definition)} of the extension ${extension}`;
}

/** A noun phrase for a module that the evaluator cannot enter. */
export function foreignModule(definition: ResourceDefinition): string | undefined {
  const unreadable = unreadableTemplate(definition);
  if (unreadable !== undefined) return unreadable;
  if (SCOPE_KEYS.some((key) => key in definition)) return 'a module with a scope of its own';
  return 'identity' in definition ? 'a module with an identity' : undefined;
}

/** A noun phrase for a deployment that holds no template that stands by itself, as a module's does. */
export function unreadableTemplate({ properties }: ResourceDefinition): string | undefined {
  const { expressionEvaluationOptions, template, templateLink } = properties ?? {};
  if (templateLink !== undefined) return 'a linked template';
  if (!isJsonObject(template)) return 'a nested deployment whose template is not written out';
  const isInner = /"inner"/i.test(JSON.stringify(expressionEvaluationOptions ?? null));
  return isInner ? undefined : "a nested deployment whose scope of evaluation is not written as 'inner'";
}
