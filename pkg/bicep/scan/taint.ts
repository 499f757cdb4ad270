// Bicep gives only the results of a parameter file, so what holds a secret is followed by name.
import type { Declaration } from './declarations.ts';

export interface Secrets {
  variables: ReadonlySet<string>;
  /**
   * The parameters that the template declares secure, in whole or in part. Each has the names, in lower case,
   * of its members that hold nothing secure.
   */
  parameters: ReadonlyMap<string, ReadonlySet<string>>;
}

/** The names whose values are secret: the secrets themselves, what they are copies of, and all that is computed from those. */
export function secretValues(declarations: Declaration[], secrets: Secrets): Set<string> {
  const isWhole = (name: string): boolean => !secrets.parameters.get(name)?.size;
  return spread(
    declarations,
    secrets,
    ({ name, isCopy }, member) => isCopy && member === undefined && isWhole(name),
  );
}

/** The names that a message must not quote: also all that goes into a secure parameter, which may be a part of it. */
export function secretNames(declarations: Declaration[], secrets: Secrets): Set<string> {
  // A message about one member can quote the whole object.
  const parameters = new Map(secrets.parameters.keys().map((name) => [name, new Set<string>()]));
  return spread(declarations, { ...secrets, parameters }, () => true);
}

function spread(
  declarations: Declaration[],
  { variables, parameters }: Secrets,
  isSecretInput: (secret: Declaration, member: string | undefined) => boolean,
): Set<string> {
  const declared = new Set(declarations.map(({ name }) => name));
  const links = declarations
    .flatMap((user) => user.mentions.map(({ name: used, member }) => ({ user, used, member })))
    .filter(({ user, used }) => user.name !== '' && user.name !== used && declared.has(used));
  const byUser = Map.groupBy(links, ({ user }) => user.name);
  const byUsed = Map.groupBy(links, ({ used }) => used);

  // A set visits what is added while it is being iterated.
  const names = new Set(parameters.keys());
  for (const name of names) {
    for (const { user, used, member } of byUser.get(name) ?? [])
      if (isSecretInput(user, member)) names.add(used);
  }

  // Of a parameter that is secret only by its type, the plain members can be read.
  const wholly = new Set(names.values().filter((name) => !parameters.get(name)?.size));
  for (const each of declarations)
    if (each.variables.some((name) => variables.has(name))) wholly.add(each.name);
  for (const [name, plain] of parameters) {
    for (const { user, member = '' } of byUsed.get(name) ?? [])
      if (!plain.has(member.toLowerCase())) wholly.add(user.name);
  }
  for (const name of wholly) for (const { user } of byUsed.get(name) ?? []) wholly.add(user.name);
  return wholly;
}
