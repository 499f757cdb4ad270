// Bicep gives only the results of a parameter file, so what holds a secret is followed by name.
import type { Document } from './document.ts';
import { tokenize } from './lexer.ts';
import type { Span } from '../text.ts';

/** It runs from its name to the next one's. */
export interface Declaration extends Span {
  document: Document;
  name: string;
  mentions: Set<string>;
  /** The environment variables that it reads. */
  variables: string[];
}

export interface Secrets {
  variables: ReadonlySet<string>;
  /** The parameters that the template declares secure, in whole or in part. */
  parameters: ReadonlySet<string>;
}

export function declarationsOf(documents: Document[]): Declaration[] {
  return documents.flatMap((document) => {
    const reads = new Map(document.scan.variableReads.map(({ name }) => [name.start, name.value]));
    const tokens = tokenize(document.text);
    const declarations: Declaration[] = [];
    const declare = (name: string, start: number, end: number): Declaration => {
      const declaration = { document, name, start, end, mentions: new Set<string>(), variables: [] };
      declarations.push(declaration);
      return declaration;
    };
    let current = declare('', 0, document.text.length);
    for (const [index, { kind, value, start }] of tokens.entries()) {
      const [line, before] = [tokens[index - 2], tokens[index - 1]];
      const variable = reads.get(start);
      if (variable !== undefined) current.variables.push(variable);
      if (kind !== 'word') continue;
      const keyword = before?.kind === 'word' ? before.value : '';
      if (
        /^(param|var|func)$/.test(keyword) &&
        (line === undefined || line.kind === 'newline' || line.value === ')')
      ) {
        current.end = start;
        current = declare(value, start, document.text.length);
      } else if (keyword === 'as' && line) declare(value, start, start).mentions.add(line.value);
      else current.mentions.add(value);
    }
    return declarations;
  });
}

/** The names of all that is computed from a secret, or that a secure parameter is computed from. */
export function secretNames(declarations: Declaration[], { variables, parameters }: Secrets): Set<string> {
  const links = declarations.flatMap(({ name, mentions }) =>
    [...mentions].map((used) => ({ user: name, used })),
  );
  const declared = new Set(declarations.map(({ name }) => name));
  const between = links.filter(({ user, used }) => user !== '' && declared.has(used));
  const [byUser, byUsed] = [
    Map.groupBy(between, ({ user }) => user),
    Map.groupBy(between, ({ used }) => used),
  ];

  // A set visits what is added while it is being iterated.
  const names = new Set(parameters);
  for (const name of names) for (const { used } of byUser.get(name) ?? []) names.add(used);
  for (const each of declarations)
    if (each.variables.some((name) => variables.has(name))) names.add(each.name);
  for (const name of names) for (const { user } of byUsed.get(name) ?? []) names.add(user);
  return names;
}
