import { dig, digString, isJsonObject, type Json } from '../base/json/json.ts';
import { isDeploymentFunction } from './deployment-functions.ts';
import { isCopyLoopList } from './expression/copy-loop.ts';
import { UnsupportedError } from './expression/errors.ts';
import { isBuiltIn } from './expression/evaluate.ts';
import { calledFunctions } from './expression/parse.ts';
import { kubernetesConfig } from './kubernetes-object.ts';
import { needsAzure, unknownSetting, unknownTypeSetting } from './known.ts';
import { blaming, type Origin, TemplateError } from './template-error.ts';
import {
  isModule,
  nestedTemplate,
  type ResourceDefinition,
  resourceDefinitions,
  type Template,
} from './template.ts';

const LANGUAGE_VERSIONS = /^(1\.(9|10)-experimental|2\.0|2\.[12]-experimental)$/;
const FOREIGN_EXTENSIONS = /^(kubernetes|aws|az|azureresourcemanager|microsoftgraph)/i;
const RADIUS_TYPE = /^(?!aws\.|microsoft\.)[a-z]\w*(\.\w+)+\/[a-z][\w-]*@[\w.-]+$/i;
const SCOPE_KEYS = ['resourceGroup', 'subscriptionId', 'scope', 'location'];

const supported = new WeakSet<Template>();

/** Throws for the first construct that the evaluator cannot run, whether or not a deployment would reach it. */
export function checkSupport(template: Template, modules: string[] = []): void {
  if (supported.has(template)) return;
  const lacking = missingPart(template as Json);
  if (lacking) throw new TemplateError({ modules, kind: 'resource', name: 'template' }, 'invalid', lacking);
  const userFunctions = (template.functions ?? []).flatMap(({ namespace, members }) =>
    Object.entries(members).map(([name, definition]) => ({ namespace, name, definition })),
  );
  const userNames = new Set(userFunctions.map(({ namespace, name }) => `${namespace}.${name}`.toLowerCase()));

  function check(kind: Origin['kind'], name: string, find: () => string | undefined): void {
    blaming({ modules, kind, name }, () => {
      const construct = find();
      if (construct !== undefined) throw new UnsupportedError(construct);
    });
  }
  function refuse(kind: Origin['kind'], name: string, construct: string | undefined): void {
    if (construct !== undefined) throw new TemplateError({ modules, kind, name }, 'unknown', construct);
  }
  function checkCalls(kind: Origin['kind'], name: string, json: unknown): void {
    check(kind, name, () => {
      const lacking = [...calledFunctions((json ?? null) as Json)].filter(
        (called) =>
          !isBuiltIn(called) && !isDeploymentFunction(called) && !userNames.has(called.toLowerCase()),
      );
      const unknown = lacking.find((called) => !needsAzure(called));
      refuse(kind, name, unknown && `the function ${unknown}()`);
      return lacking[0] && `the function ${lacking[0]}()`;
    });
  }

  const {
    languageVersion = '2.0',
    definitions = {},
    parameters = {},
    variables = {},
    outputs = {},
  } = template;
  if (!LANGUAGE_VERSIONS.test(languageVersion))
    refuse('resource', '', `the template language version ${languageVersion}`);
  refuse('resource', '', unknownSetting('template', template));
  for (const [name, type] of Object.entries(definitions)) refuse('type', name, unknownTypeSetting(type));
  for (const [name, type] of Object.entries(parameters)) refuse('param', name, unknownTypeSetting(type));
  for (const [name, type] of Object.entries(outputs)) refuse('output', name, unknownTypeSetting(type));
  check('resource', '', () => (template.asserts === undefined ? undefined : 'an assert statement'));
  for (const [symbol, definition] of resourceDefinitions(template)) {
    if (!isModule(definition)) {
      const { condition, copy, dependsOn, properties } = definition;
      if (!kubernetesConfig(template, definition))
        check('resource', symbol, () => foreignResource(template, definition));
      refuse('resource', symbol, unknownSetting('resource', definition));
      checkCalls(
        'resource',
        symbol,
        [condition, copy, dependsOn, properties].map((part) => part ?? null),
      );
      continue;
    }
    check('module', symbol, () => foreignModule(definition));
    refuse(
      'module',
      symbol,
      unknownSetting('module', definition) ?? unknownSetting('module property', definition.properties ?? {}),
    );
    checkCalls('module', symbol, { ...definition, properties: definition.properties?.parameters ?? null });
    checkSupport(nestedTemplate(definition) ?? {}, [...modules, symbol]);
  }
  for (const [name, { defaultValue }] of Object.entries(parameters)) checkCalls('param', name, defaultValue);
  const { copy: loops = null, ...plain } = variables;
  for (const loop of isCopyLoopList(loops) ? loops : []) checkCalls('var', loop.name, loop);
  for (const [name, value] of Object.entries(plain)) checkCalls('var', name, value);
  for (const [name, { value, copy }] of Object.entries(outputs)) checkCalls('output', name, value ?? copy);
  for (const { name, definition } of userFunctions) checkCalls('func', name, definition.output.value);
  supported.add(template);
}

/** Bicep passes on hand-written ARM JSON nearly unchecked. */
function missingPart(template: Json): string | undefined {
  const members = (json: Json | undefined): Json[] =>
    typeof json === 'object' && json ? Object.values(json) : [];
  if (members(dig(template, 'resources')).some((resource) => !digString(resource, 'type')))
    return 'a resource has no type: give it one';
  const isComplete = (namespace: Json): boolean =>
    isJsonObject(dig(namespace, 'members')) &&
    members(dig(namespace, 'members')).every((member) => isJsonObject(dig(member, 'output')));
  return members(dig(template, 'functions')).every(isComplete)
    ? undefined
    : 'a function has no members or no output: add them';
}

export function isRadiusResource(template: Template, definition: ResourceDefinition): boolean {
  const extension = extensionOf(template, definition);
  return extension !== undefined && !FOREIGN_EXTENSIONS.test(extension) && RADIUS_TYPE.test(definition.type);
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

function foreignResource(template: Template, definition: ResourceDefinition): string | undefined {
  const extension = extensionOf(template, definition);
  if (extension === undefined) {
    return /^(Applications|Radius)\./i.test(definition.type)
      ? `the type ${definition.type} without "extension radius"`
      : `the Azure resource type ${definition.type}`;
  }
  return isRadiusResource(template, definition)
    ? undefined
    : `the type ${definition.type} of the extension ${extension}`;
}

function foreignModule(definition: ResourceDefinition): string | undefined {
  const { expressionEvaluationOptions, template } = definition.properties ?? {};
  if (template === undefined) return 'a linked template';
  if (!/"inner"/i.test(JSON.stringify(expressionEvaluationOptions ?? null)))
    return 'a nested template with outer scope';
  if (SCOPE_KEYS.some((key) => key in definition)) return 'a module with a scope of its own';
  return 'identity' in definition ? 'a module with an identity' : undefined;
}
