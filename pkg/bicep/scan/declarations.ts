// What each declaration of a parameter file, or of a file that it imports, is computed from.
import type { Span } from '../text.ts';
import type { Document } from './document.ts';
import { type Token, tokenize } from './lexer.ts';
import { isKey, isMember, symbolAt } from './neighbours.ts';
import { configParameter } from './scan.ts';

export interface Mention {
  name: string;
  /** The one member that is read of it, as in `login.user`. */
  member?: string;
}

/** It runs from its name to the next one's. */
export interface Declaration extends Span {
  document: Document;
  name: string;
  mentions: Mention[];
  /** Whether its value is just another declaration's, as in `param a = b`. */
  isCopy: boolean;
  /** The environment variables that it reads. */
  variables: string[];
  /** Its plain strings. */
  literals: string[];
}

const COPY = /^\w+ = \w+( \.( \?)? \w+)?$/;
const LONGEST_COPY = 6;

export function declarationsOf(documents: Document[]): Declaration[] {
  const parsed = documents.map(parse);
  const all = parsed.flatMap(({ declarations }) => declarations);
  // `base`, or the name of a wildcard import, stands for what other files declare.
  for (const { declarations, namespaces } of parsed) {
    for (const declaration of declarations) {
      const isWhole = declaration.mentions.some(({ name, member }) => namespaces.has(name) && !member);
      declaration.mentions = [
        ...declaration.mentions.map((each) =>
          namespaces.has(each.name) && each.member ? { name: each.member } : each,
        ),
        ...(isWhole ? [{ name: everythingBeside(declaration.document) }] : []),
      ];
    }
  }
  const wholes = documents.map((document) => ({
    ...emptyDeclaration(document, everythingBeside(document), -1),
    end: -1,
    mentions: all.filter((each) => each.document !== document).map(({ name }) => ({ name })),
  }));
  return [...all, ...wholes];
}

/** The name of a made-up declaration that mentions all that the other files declare. */
function everythingBeside({ path }: Document): string {
  return `* ${path}`;
}

function emptyDeclaration(document: Document, name: string, start: number): Declaration {
  const end = document.text.length;
  return { document, name, start, end, mentions: [], isCopy: false, variables: [], literals: [] };
}

function parse(document: Document): { declarations: Declaration[]; namespaces: Set<string> } {
  const { scan, text } = document;
  const reads = new Map(scan.variableReads.map(({ name }) => [name.start, name.value]));
  const namespaces = new Set(scan.references.some(({ kind }) => kind === 'extends') ? ['base'] : []);
  const tokens = tokenize(text);
  const brackets: string[] = [];
  let current = emptyDeclaration(document, '', 0);
  const declarations = [current];

  for (const [index, { kind, value, start }] of tokens.entries()) {
    const [line, before] = [tokens[index - 2], tokens[index - 1]];
    const variable = reads.get(start);
    if (variable !== undefined) current.variables.push(variable);
    else if (kind === 'string') current.literals.push(value);
    if (kind === 'symbol' && '([{'.includes(value)) brackets.push(value);
    if (kind === 'symbol' && ')]}'.includes(value)) brackets.pop();
    if (kind !== 'word') continue;

    const keyword = before?.kind === 'word' ? before.value : '';
    if (
      /^(param|var|func|extensionConfig)$/.test(keyword) &&
      (line === undefined || line.kind === 'newline' || line.value === ')')
    ) {
      current.end = start;
      const name = keyword === 'extensionConfig' ? configParameter(value) : value;
      current = { ...emptyDeclaration(document, name, start), isCopy: isCopy(tokens, index) };
      declarations.push(current);
    } else if (keyword === 'as' && line?.value === '*') namespaces.add(value);
    else if (keyword === 'as' && line) {
      const mentions = [{ name: line.value }];
      declarations.push({ ...emptyDeclaration(document, value, start), end: start, mentions, isCopy: true });
    } else if (!isMember(tokens, index) && !(brackets.at(-1) === '{' && isKey(tokens, index)))
      current.mentions.push({ name: value, member: memberAfter(tokens, index) });
  }
  return { declarations, namespaces };
}

function isCopy(tokens: Token[], name: number): boolean {
  const line = tokens.slice(name, name + LONGEST_COPY + 1);
  const end = line.findIndex(({ kind }) => kind === 'newline');
  const statement = end < 0 ? line : line.slice(0, end);
  return COPY.test(statement.map(({ kind, value }) => (kind === 'string' ? "''" : value)).join(' '));
}

/** The `b` of `a.b`, `a.?b`, `a['b']` or `a[?'b']`. */
function memberAfter(tokens: Token[], index: number): string | undefined {
  const at = index + (symbolAt(tokens, index + 2) === '?' ? 3 : 2);
  const [opening, member] = [symbolAt(tokens, index + 1), tokens[at]];
  const isDotted = opening === '.' && member?.kind === 'word';
  const isIndexed = opening === '[' && member?.kind === 'string' && symbolAt(tokens, at + 1) === ']';
  return isDotted || isIndexed ? member.value : undefined;
}
