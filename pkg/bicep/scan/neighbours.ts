// What the tokens around a word say about it.
import type { Token } from './lexer.ts';

export function symbolAt(tokens: Token[], index: number): string | undefined {
  return tokens[index]?.kind === 'symbol' ? tokens[index].value : undefined;
}

/** Whether it is the `b` of `a.b` or `a.?b`. */
export function isMember(tokens: Token[], index: number): boolean {
  return symbolAt(tokens, index - (symbolAt(tokens, index - 1) === '?' ? 2 : 1)) === '.';
}

/** For a word in `{ }`. A branch of `a ? b : c` is followed by a colon too, and may start a line. */
export function isKey(tokens: Token[], index: number): boolean {
  if (symbolAt(tokens, index + 1) !== ':') return false;
  let before = index - 1;
  while (tokens[before]?.kind === 'newline') before--;
  const symbol = symbolAt(tokens, before) ?? '';
  return /^[{,]$/.test(symbol) || (before < index - 1 && /^[)\]}!]?$|^\d/.test(symbol));
}

export function isQuoted(token: Token | undefined): token is Token {
  return token?.kind === 'string' || token?.kind === 'text';
}
