import { refuseUnknownCalls } from './functions.ts';
import { isSymbol, ScanError, type Token, tokenize } from './lexer.ts';
import { isMember, isQuoted } from './neighbours.ts';
import { defuseUnnamedModules } from './unnamed-modules.ts';
import type { Edit, Span } from '../text.ts';

/** How Bicep reads a file that is not Bicep. */
export type DataFormat = 'json' | 'yaml' | 'text' | 'bytes' | 'archive';

/** A path that a file names. The span is that of the quoted path. */
export interface Reference extends Span {
  kind: 'extends' | 'module' | 'import' | 'data' | 'extension';
  path: string;
  /** A module's symbolic name. */
  symbol?: string;
  /** How a loaded file is read. */
  format?: DataFormat;
}

/** The span is that of the target, which is absent for `using none`. */
export interface Using extends Span {
  path?: string;
}

/** An extension named by its alias in the config. The span covers the keyword and the name. */
export interface NamedExtension extends Span {
  name: string;
  /** Written with `import` or `provider`, which Bicep no longer accepts. */
  outdated: boolean;
}

/** A call of `readEnvironmentVariable`. The span is that of the whole call. */
export interface VariableRead extends Span {
  name: Span & { value: string };
  hasDefault: boolean;
}

/** The span covers `extensionConfig <alias> with`. */
export interface ExtensionConfig extends Span {
  alias: string;
}

/** The made-up parameter that carries an `extensionConfig`, which Bicep evaluates only beside its template. */
export function configParameter(alias: string): string {
  return `extensionConfig__${alias}`;
}

export type DeclarationKind = 'param' | 'var' | 'resource' | 'module' | 'output' | 'func';

export interface Scan {
  usings: Using[];
  references: Reference[];
  extensions: NamedExtension[];
  extensionConfigs: ExtensionConfig[];
  variableReads: VariableRead[];
  /** The offset of each declared name, under `<kind> <name>`. */
  declarations: Map<string, number>;
  /** The offset of the value in each `param name = value`. */
  assignments: Map<string, number>;
  resourceTypes: string[];
  /** These write valid text that some Bicep could read another way in a form that means the same to all. */
  rewrites: Edit[];
}

const DECLARATIONS = new Set(['param', 'var', 'resource', 'module', 'output', 'func']);
const EXTENSION_KEYWORDS = new Set(['extension', 'provider', 'import']);
const LOADERS = new Map<string, DataFormat>([
  ['loadTextContent', 'text'],
  ['loadFileAsBase64', 'bytes'],
  ['loadJsonContent', 'json'],
  ['loadYamlContent', 'yaml'],
]);
const BUILT_IN_EXTENSION = /^(kubernetes|az|sys|microsoftGraph)@[\d.]+$/;

/** Finds everything through which a file reaches outside itself, and refuses what it cannot resolve. */
export function scan(text: string): Scan {
  return scanTokens(tokenize(text));
}

export function scanTokens(tokens: Token[]): Scan {
  const result: Scan = {
    usings: [],
    references: [],
    extensions: [],
    extensionConfigs: [],
    variableReads: [],
    declarations: new Map(),
    assignments: new Map(),
    resourceTypes: [],
    rewrites: [
      ...defuseUnnamedModules(tokens),
      ...tokens.flatMap(({ start, end, inOneLine: text }) =>
        text === undefined ? [] : { start, end, text },
      ),
    ],
  };
  refuseUnknownCalls(tokens);
  let parentheses = 0;
  let isInSignature = false;
  for (const [index, token] of tokens.entries()) {
    if (isSymbol(token, '(') && parentheses++ === 0) isInSignature = opensSignature(tokens, index);
    if ((isSymbol(token, ')') && --parentheses === 0) || token.value === 'import') isInSignature = false;
    if (token.kind !== 'word') continue;
    const [previous, next] = [tokens[index - 1], tokens[index + 1]];
    // Such as `provider string` in a function's parameters. It names no path, so skipping it is safe.
    if (parentheses > 0 && EXTENSION_KEYWORDS.has(token.value) && next?.kind === 'word') continue;
    // Bicep resumes at any new line after an error, so nesting does not rule a statement out.
    if (previous === undefined || previous.kind === 'newline' || isSymbol(previous, ')')) {
      scanStatement(token, next, tokens[index + 2], result);
      if (token.value === 'param' && next && isSymbol(tokens[index + 2], '=')) {
        result.assignments.set(next.value, (tokens[index + 3] ?? next).start);
      }
    }
    if (isSymbol(next, '(')) scanCall(token, tokens, index + 2, result);
    if (token.value === 'from' && isQuoted(next) && endsImportList(tokens, index, isInSignature)) {
      result.references.push({ kind: 'import', ...plainPath(next) });
    }
  }
  refuseLoopItemsFromEnd(tokens, result);
  return result;
}

/** Bicep drops the `^` of `items[^1]` for a loop of resources or modules, and reads another item. */
function refuseLoopItemsFromEnd(tokens: Token[], { declarations }: Scan): void {
  for (const [index, { kind, value, start }] of tokens.entries()) {
    if (kind !== 'word' || !isSymbol(tokens[index + 1], '[')) continue;
    const isFromEnd = isSymbol(tokens[index + (isSymbol(tokens[index + 2], '?') ? 3 : 2)], '^');
    if (
      isFromEnd &&
      !isMember(tokens, index) &&
      (declarations.has(`resource ${value}`) || declarations.has(`module ${value}`))
    ) {
      throw new ScanError(
        start,
        `Bicep reads the wrong item for ${value}[^…]: count from the start, as in ${value}[length(<the loop's array>) - 1]`,
      );
    }
  }
}

function scanStatement(
  keyword: Token,
  first: Token | undefined,
  second: Token | undefined,
  result: Scan,
): void {
  if (first?.kind === 'word') {
    if (DECLARATIONS.has(keyword.value) || keyword.value === 'type' || keyword.value === 'assert')
      result.declarations.set(`${keyword.value} ${first.value}`, first.start);
    scanNamedStatement(keyword, first, second, result);
  } else if (isQuoted(first)) {
    if (keyword.value === 'using') result.usings.push(plainPath(first));
    if (keyword.value === 'extends') result.references.push({ kind: 'extends', ...plainPath(first) });
    if (EXTENSION_KEYWORDS.has(keyword.value)) {
      const reference = plainPath(first);
      if (!BUILT_IN_EXTENSION.test(reference.path))
        result.references.push({ kind: 'extension', ...reference });
    }
  }
}

function scanNamedStatement(keyword: Token, name: Token, next: Token | undefined, result: Scan): void {
  switch (keyword.value) {
    case 'using':
      if (name.value === 'none') result.usings.push({ start: name.start, end: name.end });
      break;
    case 'extensionConfig':
      if (next?.kind !== 'word' || next.value !== 'with') break;
      result.extensionConfigs.push({ alias: name.value, start: keyword.start, end: next.end });
      result.assignments.set(configParameter(name.value), name.start);
      break;
    case 'module':
    case 'test':
      if (isQuoted(next)) result.references.push({ kind: 'module', symbol: name.value, ...plainPath(next) });
      break;
    case 'resource':
      if (next?.kind === 'string') result.resourceTypes.push(next.value);
      break;
    case 'extension':
    case 'provider':
    case 'import':
      result.extensions.push({
        name: name.value,
        outdated: keyword.value !== 'extension',
        start: keyword.start,
        end: name.end,
      });
  }
}

function scanCall(callee: Token, tokens: Token[], firstArgument: number, result: Scan): void {
  const readsVariable = callee.value === 'readEnvironmentVariable';
  if (!readsVariable && !LOADERS.has(callee.value)) return;

  const at = skipNewlines(tokens, firstArgument);
  const [argument, after] = [tokens[at], tokens[skipNewlines(tokens, at + 1)]];
  if (argument?.kind !== 'string' || !(isSymbol(after, ',') || isSymbol(after, ')'))) {
    throw new ScanError(
      (argument ?? callee).start,
      `the first argument of ${callee.value}() cannot be checked: write it as a plain '…' string`,
    );
  }
  if (!readsVariable) {
    result.references.push({ kind: 'data', format: LOADERS.get(callee.value), ...plainPath(argument) });
    return;
  }
  const [namespace, dot] = [tokens[firstArgument - 4], tokens[firstArgument - 3]];
  result.variableReads.push({
    name: argument,
    hasDefault: isSymbol(after, ','),
    start: namespace?.kind === 'word' && isSymbol(dot, '.') ? namespace.start : callee.start,
    end: closingBracket(tokens, firstArgument - 1, '()').end,
  });
}

/** The span of the innermost `{ }` around an offset. */
export function enclosingObject(text: string, offset: number): Span | undefined {
  const tokens = tokenize(text);
  const open: number[] = [];
  for (const [index, token] of tokens.entries()) {
    if (token.start >= offset) break;
    if (isSymbol(token, '{')) open.push(index);
    if (isSymbol(token, '}')) open.pop();
  }
  const index = open.at(-1) ?? -1;
  const opening = tokens[index];
  return opening && { start: opening.start, end: closingBracket(tokens, index, '{}').end };
}

function closingBracket(tokens: Token[], opening: number, [left, right]: string): Token {
  for (let index = opening, depth = 0; index < tokens.length; index++) {
    const token = tokens[index];
    if (isSymbol(token, left)) depth++;
    if (token && isSymbol(token, right) && --depth === 0) return token;
  }
  throw new ScanError(tokens[opening]?.start ?? 0, `this bracket is never closed: add ${right ?? ''}`);
}

function skipNewlines(tokens: Token[], from: number): number {
  let index = from;
  while (tokens[index]?.kind === 'newline') index++;
  return index;
}

function plainPath({ kind, value, start, end }: Token): Span & { path: string } {
  if (kind !== 'string')
    throw new ScanError(start, "this path cannot be checked: write it as a plain '…' string");
  return { path: value, start, end };
}

function opensSignature(tokens: Token[], bracket: number): boolean {
  const [lineBreak, keyword, name] = [tokens[bracket - 3], tokens[bracket - 2], tokens[bracket - 1]];
  const startsLine = lineBreak === undefined || lineBreak.kind === 'newline';
  return startsLine && keyword?.kind === 'word' && keyword.value === 'func' && name?.kind === 'word';
}

/** `from` is also an ordinary name, as in `param from 'a' | 'b'` and `func f(from 'a' | 'b')`. */
function endsImportList(tokens: Token[], from: number, isInSignature: boolean): boolean {
  const [lineBreak, keyword] = [tokens[from - 2], tokens[from - 1]];
  if (isInSignature && (isSymbol(keyword, '(') || isSymbol(keyword, ',') || keyword?.kind === 'newline'))
    return false;
  const startsLine = lineBreak === undefined || lineBreak.kind === 'newline';
  return !(startsLine && keyword?.kind === 'word' && DECLARATIONS.has(keyword.value));
}
