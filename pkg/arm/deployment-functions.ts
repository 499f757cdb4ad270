// The functions that depend on where a template is deployed, and on what exists there.
import { isJsonObject, type JsonObject } from '../base/json/json.ts';
import { groupId, parseResourceId, resourceId } from '../radius/ids.ts';
import type { EnclosingScope, Referent } from './enclosing-scope.ts';
import { EvaluationError, UnsupportedError } from './expression/errors.ts';
import { evaluate } from './expression/evaluate.ts';
import { describeExtension } from './resources/extension-config.ts';
import { omitting } from './functions/access.ts';
import { inspect } from './functions/inspect.ts';
import { MODULE_TYPE } from './template.ts';
import { conceal, hasSecret, hasUnknown, membersOf, reveal, Unknown, type Value } from './value.ts';

/** Where an expression stands. */
export interface Site {
  scope: EnclosingScope;
  /** Names the declaration, uniquely within the deployment. */
  label: string;
  /** Inside a resource or output loop. */
  loopIndex?: number;
  /** How often `newGuid()` has been called here. Each call needs its own answer. */
  guids: number;
}

type DeploymentFunction = (site: Site, args: Value[]) => Value;

const FUNCTIONS = new Map<string, DeploymentFunction>(
  Object.entries({
    parameters: ({ scope }, [name]) => scope.parameter(text(name)),
    variables: ({ scope }, [name]) => scope.variable(text(name)),
    extensions: ({ scope }, [alias]) => describeExtension(scope, text(alias)),
    copyindex: copyIndex,
    resourcegroup: ({ scope }) =>
      omitting(
        { id: groupId(scope.context.group), name: scope.context.group, location: 'global', tags: {} },
        'resourceGroup()',
        ['properties', 'type'],
      ),
    deployment: ({ scope }) => omitting({ name: scope.name() }, 'deployment()', ['properties']),
    resourceid: buildResourceId,
    reference,
    references,
    resourceinfo: ({ scope }, [symbol]) => withInstance(scope, symbol, (instance) => instance.identity()),
    listoutputswithsecurevalues: ({ scope }, [symbol]) =>
      withInstance(scope, symbol, (instance) =>
        instance.isForeign ? new Unknown() : instance.module().outputs(),
      ),
    invokeresourcemethod: ({ scope }, [symbol, method, args]) =>
      callMethod(scope, symbol, text(method), Array.isArray(args) ? args[0] : undefined),
    newguid: (site) => site.scope.context.newGuid(`${site.label} ${site.guids++}`),
    utcnow: utcNow,
  } satisfies Record<string, DeploymentFunction>),
);

/** Such as `listSecrets(id, apiVersion)`. */
const LIST_FUNCTION = /^list\w+$/i;

export function isDeploymentFunction(name: string): boolean {
  return FUNCTIONS.has(name.toLowerCase()) || LIST_FUNCTION.test(name);
}

export function callDeploymentFunction(site: Site, name: string, args: Value[]): Value | undefined {
  if (!isDeploymentFunction(name)) return undefined;
  if (hasUnknown(args)) return new Unknown();
  const implementation = FUNCTIONS.get(name);
  if (implementation) return implementation(site, args);
  const [target, apiVersion, input] = args;
  return callMethod(site.scope, target, name, input, text(apiVersion));
}

/** Like `callDeploymentFunction`, but unknown wherever Radius's engine may answer otherwise. */
export function callForDelegation(site: Site, name: string, args: Value[]): Value {
  // The engine is given our value for a parameter of the template, but not for one of a module.
  const isVolatile = /^(newguid|utcnow)$/.test(name) && site.scope.invocation.modules.length > 0;
  if (isVolatile || name === 'resourcegroup' || name === 'deployment') return new Unknown();
  try {
    const result = callDeploymentFunction(site, name, args);
    return result === undefined ? new Unknown() : result;
  } catch (error) {
    if (error instanceof UnsupportedError) return new Unknown();
    throw error;
  }
}

function copyIndex({ loopIndex }: Site, args: Value[]): Value {
  if (loopIndex === undefined) throw new EvaluationError('copyIndex() is used outside a loop');
  return inspect(args, (open) => loopIndex + (open.find((arg) => typeof arg === 'number') ?? 0));
}

function buildResourceId({ scope }: Site, args: Value[]): Value {
  const parts = args.map((arg) => text(reveal(arg)));
  const [type = '', name = ''] = parts.slice(-2);
  const isRadius = !/^(microsoft|aws)\./i.test(type) || type.toLowerCase() === MODULE_TYPE.toLowerCase();
  if (parts.length > 3)
    throw new UnsupportedError('resourceId() with a subscription, or of a nested resource');
  if (!/^[^/]+\/[^/]+$/.test(type) || !isRadius) {
    throw new UnsupportedError('resourceId() of anything but a Radius resource');
  }
  const id = resourceId({ group: parts.at(-3) ?? scope.context.group, type, name });
  return hasSecret(args) ? conceal(id) : id;
}

function reference({ scope }: Site, [target, apiVersion, full]: Value[]): Value {
  const id = text(target);
  const found = scope.find(id);
  if (found instanceof Unknown) return found;
  if (found) return found.reference(full !== undefined);

  // By ID, as ARM does it: only the properties, unless 'Full' is asked for.
  const record = membersOf(
    scope.context.facts.ask({
      id: radiusId(id),
      apiVersion: apiVersion === undefined ? undefined : text(apiVersion),
    }),
  );
  if (record === undefined) return new Unknown();
  return full === undefined ? (record.properties ?? {}) : record;
}

function references({ scope }: Site, [symbol, full]: Value[]): Value {
  const instances = scope.instances(text(symbol));
  if (instances instanceof Unknown) return instances;
  const included = instances.filter((instance) => instance.isIncluded() !== false);
  if (included.some((instance) => instance.isIncluded() instanceof Unknown)) return new Unknown();
  return included.map((instance) => instance.reference(full !== undefined));
}

function callMethod(
  scope: EnclosingScope,
  target: Value | undefined,
  name: string,
  input?: Value,
  apiVersion?: string,
): Value {
  const found = scope.find(text(target));
  const id = found instanceof Unknown ? found : (found?.id() ?? radiusId(text(target)));
  if (id instanceof Unknown || found instanceof Unknown) return new Unknown();
  if (found?.isIncluded() === false) {
    throw new EvaluationError(
      `${name}() is called on "${found.symbol}", whose condition is false: guard the call`,
    );
  }
  const body = reveal(input ?? {});
  const method = {
    name: name === 'listsecrets' ? 'listSecrets' : name,
    input: isJsonObject(body) ? body : ({} as JsonObject),
  };
  const answer = scope.context.facts.ask({ id, apiVersion: found?.apiVersion ?? apiVersion, method });
  return answer === undefined ? new Unknown() : conceal(answer);
}

function utcNow({ scope }: Site, [format = 'yyyyMMddTHHmmssZ']: Value[]): Value {
  const { now } = scope.context;
  if (now === undefined) return new Unknown();
  const args = [now.toISOString(), format];
  return evaluate(
    "[dateTimeAdd(argument(0), 'PT0S', argument(1))]",
    {
      call: (_name, [index]) => args[Number(index)],
    },
    scope.budget,
  );
}

function withInstance(
  scope: EnclosingScope,
  symbol: Value | undefined,
  read: (instance: Referent) => Value,
): Value {
  const found = scope.find(text(symbol));
  if (found === undefined) throw new EvaluationError(`the template declares no resource "${text(symbol)}"`);
  return found instanceof Unknown ? found : read(found);
}

function radiusId(id: string): string {
  if (parseResourceId(id) !== undefined) return id;
  if (id.startsWith('/')) throw new UnsupportedError('a reference to a resource outside Radius');
  throw new EvaluationError(`the template declares no resource "${id}": check the index, if it has one`);
}

function text(value: Value | undefined): string {
  if (typeof value === 'string') return value;
  throw new EvaluationError(
    value !== undefined && hasSecret(value)
      ? 'a secure value cannot choose a resource: use an ordinary parameter'
      : 'a name must be a string',
  );
}
