import type { TypeDefinition } from '../../arm/template.ts';
import { baseType, isRequired, resolveType } from '../../arm/types.ts';
import { Secret, Unknown, type Value } from '../../arm/value.ts';
import { locate } from '../../bicep/text-file.ts';
import { digObject, isJsonObject, type Json } from '../../base/json/json.ts';
import { stalled } from '../../base/failure.ts';
import { nearest } from '../../base/nearest.ts';
import type { CompiledFile } from '../compile/compile-file.ts';
import { convertText } from './convert.ts';

/** A value for every template of a release that declares the parameter. */
export type ReleaseValue = {
  name: string;
  /** Where it was set, for messages. */
  origin: string;
  /** It is an error if no template declares it. */
  mustBeDeclared?: boolean;
} & ({ json: Json } | { text: string; isSecret?: boolean } | { isHidden: true });

/** The name of a hidden value that stands for all the keys of a Secret that a preview may not read. */
export const ANY_NAME = '*';

/** The parameters that a release can supply, in the order of choosing: an application is made in an environment. */
export const TARGETS = ['environment', 'application'] as const;

export interface Argument {
  value: Value;
  /** A reference that only Radius's engine can follow. The value is then unknown. */
  keyVault?: Json;
  /** Where it was set. */
  origin(): string;
}

export type Arguments = Map<string, Argument>;

/** The parameter file's values, overridden by each release-wide value in turn. */
export function bind(file: CompiledFile, releaseValues: ReleaseValue[]): Arguments {
  const declared = file.template.parameters ?? {};
  const bound: Arguments = new Map();

  const assignments = file.parameters?.output.parameters;
  for (const [name, entry] of Object.entries(isJsonObject(assignments) ? assignments : {})) {
    const origin = (): string => locateAssignment(file, name);
    if (!Object.hasOwn(declared, name)) {
      // As in Bicep, a base file that several templates share may hold more than one of them takes.
      if (!file.selected.scan.assignments.has(name)) continue;
      const remedy = suggest(name, Object.keys(declared));
      throw stalled(
        'InvalidParameters',
        `${origin()}: the template declares no parameter "${name}": ${remedy}`,
      );
    }
    if (isJsonObject(entry) && entry.value !== undefined) bound.set(name, { value: entry.value, origin });
    else bound.set(name, { value: new Unknown(), keyVault: entry, origin });
  }

  for (const given of releaseValues) {
    if ('isHidden' in given) {
      for (const name of hiddenParameters(file, bound, given.name))
        bound.set(name, { value: new Unknown(), origin: () => given.origin });
      continue;
    }
    const definition = Object.hasOwn(declared, given.name) ? declared[given.name] : undefined;
    if (definition === undefined) continue;
    const json =
      'json' in given
        ? given.json
        : convertText(
            asChoice(given.text, resolveType(file.template, definition)),
            baseType(file.template, definition),
          );
    const value = 'text' in given && given.isSecret ? new Secret(json) : json;
    bound.set(given.name, { value, origin: () => given.origin });
  }
  return bound;
}

/** Among fixed choices, a newline at the end cannot be meant. */
function asChoice(text: string, { allowedValues }: TypeDefinition): string {
  return allowedValues && !allowedValues.includes(text) ? text.trim() : text;
}

/** A Secret whose keys are not known is taken to set what is secure, and what would otherwise lack a value. */
function hiddenParameters({ template }: CompiledFile, bound: Arguments, given: string): string[] {
  return Object.entries(template.parameters ?? {})
    .filter(([name, definition]) => {
      if (given !== ANY_NAME) return name === given;
      const isUnset = !bound.has(name) && isRequired(template, definition);
      const isSecure = /^secure/i.test(resolveType(template, definition).type ?? '');
      return isSecure || (isUnset && name !== 'environment' && name !== 'application');
    })
    .map(([name]) => name);
}

/** A value that no template takes is most likely a misspelt one that some template needs. */
export function checkReleaseValues(files: CompiledFile[], releaseValues: ReleaseValue[]): void {
  const declared = new Set(files.flatMap(({ template }) => Object.keys(template.parameters ?? {})));
  const stray = releaseValues.find(({ name, mustBeDeclared }) => mustBeDeclared && !declared.has(name));
  if (stray === undefined) return;
  const remedy = suggest(stray.name, [...declared]);
  throw stalled(
    'InvalidParameters',
    `${stray.origin}: no template declares a parameter ${JSON.stringify(stray.name)}: ${remedy}`,
  );
}

/** A Secret or ConfigMap may hold keys for other uses, so only one that is close to an unset parameter is remarked on. */
export function nearMisses(files: CompiledFile[], releaseValues: ReleaseValue[]): string[] {
  const declared = new Set(files.flatMap(({ template }) => Object.keys(template.parameters ?? {})));
  const unset = [...declared.difference(new Set(releaseValues.map(({ name }) => name)))];
  return releaseValues.flatMap(({ name, origin }) => {
    const meant = name === ANY_NAME || declared.has(name) ? undefined : nearest(name, unset);
    return meant === undefined
      ? []
      : `${origin}: no template declares a parameter ${JSON.stringify(name)}: did you mean "${meant}"?`;
  });
}

/** What a base file holds for other templates is no mistake, unless it is close to a parameter that the file leaves unset. */
export function nearMissesInBase(file: CompiledFile, bound: Arguments): string[] {
  const declared = Object.keys(file.template.parameters ?? {});
  const unset = declared.filter((name) => !bound.has(name));
  return Object.keys(digObject(file.parameters?.output, 'parameters')).flatMap((name) => {
    const meant = declared.includes(name) ? undefined : nearest(name, unset);
    return meant === undefined
      ? []
      : `${locateAssignment(file, name)}: the template declares no parameter "${name}": did you mean "${meant}"?`;
  });
}

/** Whether the template takes a string under this name that the release has to supply. */
export function wants(file: CompiledFile, bound: Arguments, name: string, releaseNamesOne: boolean): boolean {
  const definition = file.template.parameters?.[name];
  if (definition === undefined || bound.has(name) || baseType(file.template, definition) !== 'string')
    return false;
  return releaseNamesOne || isRequired(file.template, definition);
}

/** An empty string is most likely a placeholder, and would silently win over what the release names. */
export function refuseEmptyTargets(
  bound: Arguments,
  named: { environment?: string; application?: string },
): void {
  for (const name of TARGETS) {
    const argument = bound.get(name);
    if (argument?.value !== '' || named[name] === undefined) continue;
    throw stalled(
      'InvalidParameters',
      `${argument.origin()}: "${name}" is empty, which hides the release's ${name}: remove it here, and if your editor then asks for a value, declare it as param ${name} string = ''`,
    );
  }
}

function suggest(name: string, declared: string[]): string {
  const meant = nearest(name, declared);
  return meant === undefined ? 'remove it, or declare it' : `did you mean "${meant}"?`;
}

/** The assignment may be in a file that the selected one extends. */
function locateAssignment({ parameters, selected }: CompiledFile, name: string): string {
  for (const { document } of parameters?.files ?? []) {
    const offset = document?.scan.assignments.get(name);
    if (document && offset !== undefined) return locate(document, offset);
  }
  return locate(selected, 0);
}
