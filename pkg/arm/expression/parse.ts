import { LRUCache } from 'lru-cache';
import { integer, isJsonObject, type Json } from '../../base/json/json.ts';
import { LimitError } from './errors.ts';
import { Lexer, syntaxError, type Token } from './lexer.ts';

export interface Call {
  kind: 'call';
  /** As written; `namespace.member` for a user-defined function. */
  name: string;
  args: Expression[];
}

export interface Access {
  kind: 'access';
  target: Expression;
  path: Expression[];
}

export type Expression = { kind: 'literal'; value: string | number | bigint } | Access | Call;

/** Each level costs stack. */
const MAX_NESTING = 400;

const parsed = new LRUCache<string, Expression>({
  max: 10_000,
  maxSize: 1_000_000,
  sizeCalculation: (_expression, text) => text.length,
});

/** Parses the text between the outer brackets. The result is shared, so it must not be changed. */
export function parseExpression(text: string): Expression {
  let expression = parsed.get(text);
  if (!expression) {
    const lexer = new Lexer(text);
    expression = parseAccess(lexer, 0);
    expect(lexer, 'end', 'the end');
    parsed.set(text, expression);
  }
  return expression;
}

/** What a string of a template stands for: `[x]` is an expression, and `[[x]` is the text `[x]`. */
export function parseTemplateString(text: string): Expression {
  if (!text.startsWith('[') || !text.endsWith(']')) return { kind: 'literal', value: text };
  if (text.startsWith('[[')) return { kind: 'literal', value: text.slice(1) };
  return parseExpression(text.slice(1, -1));
}

/** The name of every function called in any string or key of a JSON tree, once per call. */
export function* calledFunctions(json: Json): Generator<string> {
  if (typeof json === 'string') yield* callsIn(parseTemplateString(json));
  else if (Array.isArray(json)) for (const item of json) yield* calledFunctions(item);
  else if (isJsonObject(json)) for (const member of Object.entries(json)) yield* calledFunctions(member);
}

export function* callsIn(expression: Expression): Generator<string> {
  if (expression.kind === 'literal') return;
  if (expression.kind === 'call') yield expression.name;
  const parts = expression.kind === 'call' ? expression.args : [expression.target, ...expression.path];
  for (const part of parts) yield* callsIn(part);
}

function expect(lexer: Lexer, kind: Token['kind'], description = `'${kind}'`): Token {
  const token = lexer.accept(kind);
  if (!token) throw syntaxError(`expected ${description}`, lexer.peek().offset);
  return token;
}

function parseAccess(lexer: Lexer, nesting: number): Expression {
  if (nesting > MAX_NESTING) {
    throw new LimitError(
      `an expression has more than ${MAX_NESTING} levels of nesting, which no flag can raise: split it into variables`,
    );
  }
  const target = parseLiteral(lexer) ?? parseCall(lexer, nesting);
  const path: Expression[] = [];
  for (;;) {
    if (lexer.accept('.')) {
      path.push({ kind: 'literal', value: expect(lexer, 'name', 'a property name').text });
    } else if (lexer.accept('[')) {
      path.push(parseAccess(lexer, nesting + 1));
      expect(lexer, ']');
    } else {
      return path.length === 0 ? target : { kind: 'access', target, path };
    }
  }
}

function parseLiteral(lexer: Lexer): Expression | undefined {
  const token = lexer.accept('string') ?? lexer.accept('integer');
  if (!token) return undefined;
  if (token.kind === 'string') return { kind: 'literal', value: token.text };
  const value = BigInt(token.text);
  if (value !== BigInt.asIntN(64, value)) throw syntaxError('integer beyond 64 bits', token.offset);
  return { kind: 'literal', value: integer(value) };
}

function parseCall(lexer: Lexer, nesting: number): Call {
  let name = expect(lexer, 'name', 'a function, a string or an integer').text;
  if (lexer.accept('.')) name += `.${expect(lexer, 'name', 'a function name').text}`;
  expect(lexer, '(');
  const args: Expression[] = [];
  if (!lexer.accept(')')) {
    do args.push(parseAccess(lexer, nesting + 1));
    while (lexer.accept(','));
    expect(lexer, ')', "',' or ')'");
  }
  return { kind: 'call', name, args };
}
