// Gives a file the release's `environment` and `application`, where it has no value or one that is no use to Radius.
import type { Step } from '../../arm/expand.ts';
import { baseType, isRequired } from '../../arm/types.ts';
import { isValueObject, Unknown, type Value } from '../../arm/value.ts';
import { stalled } from '../../base/failure.ts';
import { digString } from '../../base/json/json.ts';
import { foldId, parseResourceId, shortId, typeId } from '../../radius/ids.ts';
import { type Arguments, TARGETS, wants } from '../values/bind.ts';
import type { CompiledFile, CompileOptions } from '../compile/compile-file.ts';
import type { TargetChooser, TargetRequest, Targets } from './targets.ts';
import { locateOrigin } from '../template-failure.ts';

type Target = keyof Targets;
type Request = Pick<TargetRequest, 'named' | 'observer'> & Pick<CompileOptions, 'resourceTypes'>;

/** A file as it was last evaluated. */
export interface Evaluated {
  compiled: CompiledFile;
  bound: Arguments;
  /** The parameters among `environment` and `application` that the release has to supply. */
  wanted: Target[];
  steps: Step[];
  /** Evaluates it again with one parameter unknown, which shows what depends on that. */
  stepsWithout(parameter: string): Step[];
}

/** The first evaluation, with the wanted parameters unknown. A blank one is wanted too, if the file fails with that. */
export function evaluateWithoutTargets(file: Evaluated, { named }: Request, evaluate: () => void): void {
  const given = file.bound;
  const needed = TARGETS.filter((name) => wants(file.compiled, given, name, named[name] !== undefined));
  const blank = TARGETS.filter((name) => !needed.includes(name) && isBlank(file, name));
  const tries = [[], ...blank.map((name) => [name]), ...(blank.length > 1 ? [blank] : [])];
  for (const more of tries) {
    file.wanted = [...needed, ...more];
    file.bound = new Map(given);
    for (const name of file.wanted) supply(file, name, new Unknown());
    try {
      evaluate();
      return;
    } catch (error) {
      if (more === tries.at(-1)) throw error;
    }
  }
}

/** The second evaluation, which a file that wants nothing is spared. */
export async function evaluateWithTargets(
  file: Evaluated,
  chooser: TargetChooser,
  request: Request,
  evaluate: () => void,
): Promise<void> {
  let isStale = false;
  for (const name of TARGETS) {
    // The names of the resources that Radius is asked about may come from the environment.
    if (isStale && isBlank(file, name)) evaluate();
    if (await needsFilling(file, name, request)) file.wanted.push(name);
    if (!file.wanted.includes(name)) continue;
    const environment = file.bound.get('environment')?.value;
    supply(
      file,
      name,
      await (name === 'environment' ? chooser.environment() : chooser.application(environment)),
    );
    isStale = true;
  }
  if (isStale) evaluate();
  for (const name of TARGETS) refuseNonIds(file, name);
}

function supply({ bound }: Evaluated, name: Target, value: Value): void {
  bound.set(name, { value, origin: () => `the release's ${name}` });
}

/** Whether nothing sets the parameter, and its default is empty or null. */
function isBlank({ compiled: { template }, bound }: Evaluated, name: Target): boolean {
  const definition = template.parameters?.[name];
  if (definition === undefined || bound.has(name) || baseType(template, definition) !== 'string')
    return false;
  return !isRequired(template, definition) && (definition.defaultValue ?? '') === '';
}

/**
 * Whether a blank parameter is to be filled in, which it is if a resource would be sent the blank. A template that
 * has a fallback of its own keeps that. So does one whose resources run without a value, such as a database that
 * belongs to no application, since giving them one would replace them.
 */
async function needsFilling(
  file: Evaluated,
  name: Target,
  { observer, resourceTypes = [] }: Request,
): Promise<boolean> {
  if (!isBlank(file, name)) return false;
  const receivers = receiversOf(file, name, (value) => value === '' || value === null);
  for (const step of receivers) {
    if (step.kind !== 'resource') continue;
    // The release may have yet to register the type.
    if (resourceTypes.some(({ id }) => foldId(id) === foldId(typeId(step.type))))
      observer?.expectType(step.type);
    const live = await observer?.read(step.id, step.apiVersion);
    if (live === undefined) continue;
    const has = (target: Target): boolean => Boolean(digString(live.record, 'properties', target));
    // With neither of the two, it has never run.
    return has(name) || !has(name === 'environment' ? 'application' : 'environment');
  }
  return receivers.length > 0;
}

/** `rad deploy` replaces any default with an ID, so templates that were written for it have defaults such as 'default'. */
function refuseNonIds(file: Evaluated, name: Target): void {
  const isNoId = (value: Value | undefined): boolean => typeof value === 'string' && /^[^/]/.test(value);
  if (file.compiled.template.parameters?.[name] === undefined || file.bound.has(name)) return;
  const [step] = receiversOf(file, name, isNoId);
  if (step === undefined) return;

  const at = locateOrigin(file.compiled, { modules: [], kind: 'param', name });
  const receiver = step.kind === 'resource' ? shortId(step.id) : `"${step.origin.name}"`;
  const remedy = `set the release's ${name}, or remove the default so that one is chosen`;
  throw stalled(
    'InvalidParameters',
    `${at}: ${receiver} would get ${JSON.stringify(propertyOf(step, name))} as its ${name}, where Radius needs an ID: ${remedy}`,
  );
}

/** The resources whose property of that name comes from the parameter, and has such a value. */
function receiversOf(file: Evaluated, name: Target, isSuch: (value: Value | undefined) => boolean): Step[] {
  const suspects = file.steps.filter((step) => isSuch(propertyOf(step, name)));
  if (suspects.length === 0) return [];
  const independent = file.stepsWithout(name).flatMap((step) => {
    const value = propertyOf(step, name);
    return value === undefined || value instanceof Unknown ? [] : step.key;
  });
  const keys = new Set(independent);
  return suspects.filter(({ key }) => !keys.has(key));
}

function propertyOf(step: Step, name: Target): Value | undefined {
  if (step.kind === 'order' || (step.kind === 'resource' && parseResourceId(step.id) === undefined))
    return undefined;
  const body = step.kind === 'resource' ? step.body() : step.preview();
  return isValueObject(body) && isValueObject(body.properties) ? body.properties[name] : undefined;
}
