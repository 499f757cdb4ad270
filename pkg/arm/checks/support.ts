import { dig, digString, isJsonObject, type Json } from '../../base/json/json.ts';
import { isDeploymentFunction } from '../deployment-functions.ts';
import { isCopyLoopList } from '../expression/copy-loop.ts';
import { isBuiltIn } from '../expression/evaluate.ts';
import { calledFunctions } from '../expression/parse.ts';
import { foreignModule, foreignResource, unreadableTemplate } from '../resources/foreign.ts';
import { kubernetesConfig } from '../resources/kubernetes-object.ts';
import { innerTypes, needsAzure, unknownResourceSetting, unknownSetting } from './known.ts';
import { blaming, type Origin, TemplateError } from '../template-error.ts';
import {
  isModule,
  isOnlyIfAbsent,
  nestedTemplate,
  type ResourceDefinition,
  resourceDefinitions,
  type Template,
  type TypeDefinition,
} from '../template.ts';

const LANGUAGE_VERSIONS = /^(1\.(9|10)-experimental|2\.0|2\.[12]-experimental)$/;

const supported = new WeakSet<Template>();

/**
 * Throws for a construct that the evaluator cannot run, whether or not a deployment would reach it. What is
 * not known comes before what needs Radius's engine, since the engine would be handed all of the file.
 */
export function checkSupport(template: Template): void {
  if (supported.has(template)) return;
  const { needsEngine } = survey(template);
  if (needsEngine) throw needsEngine;
  supported.add(template);
}

/** Throws for what runs here, but is not known to run in Radius's engine. */
export function checkDelegable(template: Template): void {
  const { needsDirect } = survey(template);
  if (needsDirect) throw needsDirect;
}

/** The first construct of each kind. */
interface Findings {
  needsEngine?: TemplateError;
  needsDirect?: TemplateError;
}

function survey(template: Template): Findings {
  const findings: Findings = {};
  new Survey(template, [], findings).run();
  return findings;
}

type Declared = Pick<Origin, 'kind' | 'name'>;

/** Goes over one template and its modules. It throws for what is not known. */
class Survey {
  readonly #template: Template;
  readonly #modules: string[];
  readonly #findings: Findings;
  readonly #userFunctions = new Set<string>();

  constructor(template: Template, modules: string[], findings: Findings) {
    this.#template = template;
    this.#modules = modules;
    this.#findings = findings;
  }

  run(): void {
    const template = this.#template;
    const lacking = missingPart(template as Json);
    if (lacking)
      throw new TemplateError(this.#origin({ kind: 'resource', name: 'template' }), 'invalid', lacking);
    const {
      languageVersion = '2.0',
      definitions = {},
      parameters = {},
      outputs = {},
      functions = [],
    } = template;
    for (const { namespace, members } of functions)
      for (const name of Object.keys(members)) this.#userFunctions.add(`${namespace}.${name}`.toLowerCase());

    const whole: Declared = { kind: 'resource', name: '' };
    if (!LANGUAGE_VERSIONS.test(languageVersion))
      this.#refuse(whole, `the template language version ${languageVersion}`);
    this.#refuse(whole, unknownSetting('template', template));
    for (const name of Object.keys(template.asserts ?? {}))
      this.#handOff({ kind: 'assert', name }, 'an assert statement');
    for (const [name, definition] of resourceDefinitions(template)) {
      if (isModule(definition)) this.#module(name, definition);
      else this.#resource(name, definition);
    }

    for (const [name, type] of Object.entries(definitions)) this.#typed({ kind: 'type', name }, type, null);
    for (const [name, type] of Object.entries(parameters))
      this.#typed({ kind: 'param', name }, type, type.defaultValue);
    const { copy: loops = null, ...plain } = template.variables ?? {};
    for (const loop of isCopyLoopList(loops) ? loops : [])
      this.#calls({ kind: 'var', name: loop.name }, loop);
    for (const [name, value] of Object.entries(plain)) this.#calls({ kind: 'var', name }, value);
    for (const [name, type] of Object.entries(outputs))
      this.#typed({ kind: 'output', name }, type, type.value ?? type.copy);
    for (const { members } of functions)
      for (const [name, { output }] of Object.entries(members))
        this.#calls({ kind: 'func', name }, output.value);
  }

  #resource(name: string, definition: ResourceDefinition): void {
    const at: Declared = { kind: 'resource', name };
    const foreign = kubernetesConfig(this.#template, definition)
      ? undefined
      : foreignResource(this.#template, definition);
    // An Azure resource has its whole body beside its settings, so any key may be there.
    if (foreign === undefined) this.#refuse(at, unknownResourceSetting(definition));
    else this.#handOff(at, foreign);
    if (foreign === undefined && isOnlyIfAbsent(definition)) {
      const construct = "@onlyIfNotExists() in a file that needs Radius's engine";
      this.#findings.needsDirect ??= new TemplateError(this.#origin(at), 'unknown', construct);
    }
    this.#calls(at, { ...definition, metadata: null, comments: null });
  }

  #module(name: string, definition: ResourceDefinition): void {
    const at: Declared = { kind: 'module', name };
    const { properties = {} } = definition;
    const foreign = foreignModule(definition);
    if (foreign === undefined)
      this.#refuse(at, unknownSetting('module', definition) ?? unknownSetting('module property', properties));
    else this.#handOff(at, foreign);
    if (unreadableTemplate(definition) !== undefined) return;
    this.#calls(at, { ...definition, metadata: null, properties: { ...properties, template: null } });
    new Survey(nestedTemplate(definition) ?? {}, [...this.#modules, name], this.#findings).run();
  }

  #typed(at: Declared, type: TypeDefinition, value: unknown): void {
    for (const inner of innerTypes(type)) {
      this.#refuse(at, unknownSetting('type', inner));
      this.#calls(at, inner.validate);
    }
    this.#calls(at, value);
  }

  #calls(at: Declared, json: unknown): void {
    const lacking = blaming(this.#origin(at), () => [...calledFunctions((json ?? null) as Json)]).filter(
      (called) =>
        !isBuiltIn(called) && !isDeploymentFunction(called) && !this.#userFunctions.has(called.toLowerCase()),
    );
    for (const called of lacking) {
      if (needsAzure(called)) this.#handOff(at, `the function ${called}()`);
      else this.#refuse(at, `the function ${called}()`);
    }
  }

  #handOff(at: Declared, construct: string): void {
    this.#findings.needsEngine ??= new TemplateError(this.#origin(at), 'unsupported', construct);
  }

  #refuse(at: Declared, construct: string | undefined): void {
    if (construct !== undefined) throw new TemplateError(this.#origin(at), 'unknown', construct);
  }

  #origin(at: Declared): Origin {
    return { ...at, modules: this.#modules };
  }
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
