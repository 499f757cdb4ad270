import { isJsonObject, type Json } from '../../base/json/json.ts';
import { isPathSegment, resourceId } from '../../radius/ids.ts';
import { refuseGroupAsAzureScope } from '../checks/azure-scope.ts';
import type { EnclosingScope, Invocation, Referent } from '../enclosing-scope.ts';
import { EvaluationError, UnsupportedError } from '../expression/errors.ts';
import { isForeign } from './foreign.ts';
import { inspect } from '../functions/inspect.ts';
import { kubernetesConfig, KubernetesObject } from './kubernetes-object.ts';
import { blaming, type Origin, TemplateError } from '../template-error.ts';
import {
  findMember,
  isModule,
  nestedTemplate,
  type ResourceDefinition,
  type Template,
  versionedType,
} from '../template.ts';
import {
  conceal,
  isValueObject,
  membersOf,
  reveal,
  revealNominal,
  Secret,
  Unknown,
  type Value,
  type ValueObject,
} from '../value.ts';

const SECURE_NAME =
  'a name cannot come from a secure value, since it shows in status and events: use an ordinary parameter or a ConfigMap';

const GROUP_IN_ID = /^\/*planes\/radius\/[^/]+\/resourceGroups\/([^/]+)/i;

/** A scope that makes more of its own kind, one for each module that its template calls. */
type NestingScope<Scope> = EnclosingScope & { nested(template: Template, invocation: Invocation): Scope };

/** One resource or module: a declaration, or one item of its loop. */
export class Instance<Scope extends NestingScope<Scope>> implements Referent {
  readonly origin: Origin;
  readonly definition: ResourceDefinition;
  /** As `dependsOn` names it: `web`, or `web[2]`. */
  readonly symbol: string;
  readonly type: string;
  readonly apiVersion: string;
  /** Left to Radius's engine, so nothing about it is known. */
  readonly isForeign: boolean;
  readonly #scope: Scope;
  readonly #loopIndex: number | undefined;
  readonly #object: KubernetesObject | undefined;
  #module: Scope | undefined;

  constructor(scope: Scope, origin: Origin, definition: ResourceDefinition, loopIndex: number | undefined) {
    this.origin = origin;
    this.definition = definition;
    this.symbol = loopIndex === undefined ? origin.name : `${origin.name}[${loopIndex}]`;
    [this.type = '', this.apiVersion = ''] = versionedType(definition).split('@');
    this.isForeign = scope.context.isDelegated === true && isForeign(scope.template, definition);
    this.#scope = scope;
    this.#loopIndex = loopIndex;
    const config = this.isForeign ? undefined : kubernetesConfig(scope.template, definition);
    this.#object = config && new KubernetesObject(definition, config, (...args) => this.#part(...args));
  }

  isIncluded(): boolean | Unknown {
    if (this.definition.condition === undefined) return true;
    return this.#part('condition', this.definition.condition, (value) => {
      if (value instanceof Unknown || typeof reveal(value) === 'boolean')
        return value instanceof Secret ? value.reveal() : value;
      throw new EvaluationError('a condition must be true or false');
    }) as boolean | Unknown;
  }

  name(): string | Unknown {
    if (this.isForeign) return new Unknown();
    const { definition } = this;
    if (this.#object) return this.#object.name();
    return this.#part(
      'name',
      (isModule(definition) ? definition.name : definition.properties?.name) ?? null,
      (written) => {
        const name = definition.existing ? revealNominal(written) : written;
        if (name instanceof Unknown || (typeof name === 'string' && isPathSegment(name))) return name;
        throw new EvaluationError(
          name instanceof Secret
            ? SECURE_NAME
            : `${typeof name === 'string' ? JSON.stringify(name) : 'this'} cannot be a name: use letters, digits and hyphens`,
        );
      },
    ) as string | Unknown;
  }

  id(): string | Unknown {
    if (this.#object) return this.#object.id();
    const name = this.name();
    return name instanceof Unknown
      ? name
      : resourceId({ group: this.#scope.context.group, type: this.type, name });
  }

  identity(): ValueObject {
    return { id: this.id(), name: this.name(), type: this.type, apiVersion: this.apiVersion };
  }

  /** What is sent to Radius. */
  body(): ValueObject {
    if (this.#object) return this.#object.body();
    return this.#part('body', this.definition.properties ?? {}, (body) => {
      if (!isValueObject(body))
        throw new EvaluationError('the body of a resource must be an object with plain keys');
      if (!this.#scope.context.isDelegated) refuseGroupAsAzureScope(this.definition, body);
      return { ...body, location: body.location ?? 'global' };
    }) as ValueObject;
  }

  /** A foreign resource's name and properties, or a foreign module's arguments, as far as they can be evaluated. */
  foreignBody(): Value {
    const { name, properties = {} } = this.definition;
    if (isModule(this.definition)) return this.#part('parameters', properties.parameters ?? {});
    return this.#part('body', name === undefined ? properties : { name, properties }, (body) => {
      if (isValueObject(body) && body.name instanceof Secret) throw new EvaluationError(SECURE_NAME);
      return body;
    });
  }

  /** The ID of a foreign Kubernetes object. It is unknown for one that Direct would refuse, such as one of another cluster. */
  foreignObjectId(): string | Unknown | undefined {
    const config = kubernetesConfig(this.#scope.template, this.definition);
    if (config === undefined) return undefined;
    try {
      return new KubernetesObject(this.definition, config, (...args) => this.#part(...args)).id();
    } catch (error) {
      if (error instanceof TemplateError) return new Unknown();
      throw error;
    }
  }

  /** The Radius group that a foreign module names as its own scope, or null if it names none. */
  foreignGroup(): Value {
    const { resourceGroup = null, scope = null, subscriptionId } = this.definition;
    if (!isModule(this.definition) || subscriptionId !== undefined) return null;
    return this.#part('group', [resourceGroup, scope], (values) => {
      const [group = null, id = null] = values as Value[];
      return (
        group ??
        inspect([id], ([open]) => (typeof open === 'string' ? (GROUP_IN_ID.exec(open)?.[1] ?? null) : null))
      );
    });
  }

  /** The entries of `dependsOn`. */
  dependencies(): Value[] {
    const entries = this.#part('dependsOn', this.definition.dependsOn ?? []) as Value[];
    if (!this.#scope.context.isDelegated) return entries;
    // The others name foreign resources, which the engine orders.
    return entries.filter((entry) => typeof entry === 'string' && this.#scope.find(entry) !== undefined);
  }

  /** What `reference()` gives. */
  reference(full: boolean): Value {
    if (this.isForeign) return new Unknown();
    if (isModule(this.definition)) {
      if (this.isIncluded() instanceof Unknown) return new Unknown();
      const outputs = Object.entries(this.module().outputs()).map(([name, value]): [string, Value] => [
        name,
        { value },
      ]);
      const properties = { outputs: Object.fromEntries(outputs) };
      return full ? { ...this.identity(), properties } : properties;
    }
    const id = this.id();
    const included = this.isIncluded();
    if (included === false) return this.#object?.excluded(full) ?? this.identity();
    const record =
      typeof id === 'string' && included === true
        ? membersOf(this.#scope.context.facts.ask({ id, apiVersion: this.apiVersion }))
        : undefined;
    if (this.#object) return this.#object.reference(record, full);
    if (record === undefined) return new Unknown(this.identity());
    // Radius's types offer each property at the top too, as in `cache.host`, unless the record has a field of that name.
    // The ID is in our own spelling, so that it is the same before and after the resource exists.
    return { ...membersOf(record.properties), ...record, ...this.identity() };
  }

  /** The scope inside a module. */
  module(): Scope {
    if (this.isIncluded() === false) {
      throw new EvaluationError(
        `the module "${this.symbol}" is read although its condition is false: guard the use with that condition`,
      );
    }
    const { modules, keyPrefix } = this.#scope.invocation;
    return (this.#module ??= this.#scope.nested(nestedTemplate(this.definition) ?? {}, {
      name: () => this.name(),
      argument: (name) => this.#argument(name),
      extensionConfigs: () =>
        this.#part('extensionConfigs', this.definition.properties?.extensionConfigs ?? {}),
      modules: [...modules, this.origin.name],
      keyPrefix: `${keyPrefix}${this.symbol}/`,
    }));
  }

  #argument(name: string): Value | undefined {
    const given = this.definition.properties?.parameters;
    return blaming(this.origin, () => {
      // One at a time where that is possible, so that one unknown argument does not hide the others.
      const all = isJsonObject(given) ? given : this.#part('parameters', given ?? {});
      if (all instanceof Unknown) return all;
      const [, entry] = findMember(isValueObject(all) ? all : {}, name) ?? [];
      if (entry === undefined) return undefined;
      const argument = isJsonObject(given) ? this.#evaluate(entry as Json) : entry;
      const isInKeyVault = isValueObject(argument) && argument.value === undefined;
      return isInKeyVault && this.#scope.context.isDelegated ? new Unknown() : unwrapArgument(argument);
    });
  }

  #part(part: string, json: Json, check: (value: Value) => Value = (value) => value): Value {
    return this.#scope.remember(this.origin, `${this.symbol} ${part}`, () => check(this.#evaluate(json)));
  }

  #evaluate(json: Json): Value {
    return this.#scope.evaluate(json, this.symbol, this.#loopIndex);
  }
}

/** A module's argument is `{value: …}`, or a Key Vault reference. */
function unwrapArgument(entry: Value): Value {
  if (entry instanceof Unknown) return new Unknown();
  if (entry instanceof Secret) return conceal(unwrapArgument(entry.reveal()));
  if (isValueObject(entry) && entry.value !== undefined) return entry.value;
  if (isValueObject(entry) && entry.reference !== undefined)
    throw new UnsupportedError('a Key Vault reference');
  throw new EvaluationError('an argument has no value: write it as { value: … }');
}
