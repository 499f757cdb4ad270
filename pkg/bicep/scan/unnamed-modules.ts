// Where the name of a module or test is wrong, Bicep skips ahead to the next string of the line and follows that.
import type { Edit } from '../text.ts';
import { isSymbol, ScanError, type Token } from './lexer.ts';
import { isKey, isQuoted } from './neighbours.ts';

const LEADS_UP = /\.\.\/|%2[ef]/i;

/** Throws for each word that Bicep could take for such a statement. A key is put in quotes instead. */
export function defuseUnnamedModules(tokens: Token[]): Edit[] {
  const edits: Edit[] = [];
  const brackets: string[] = [];
  let keyword: { token: Token; role: 'statement' | 'key' | 'name' } | undefined;
  for (const [index, token] of tokens.entries()) {
    const [previous, next] = [tokens[index - 1], tokens[index + 1]];
    if (token.kind === 'symbol' && '([{'.includes(token.value)) brackets.push(token.value);
    if (token.kind === 'symbol' && ')]}'.includes(token.value)) brackets.pop();
    if (keyword && isQuoted(token)) {
      const { start, end, value } = keyword.token;
      if (keyword.role === 'statement')
        throw new ScanError(start, "write a module as: module <name> '<path>' = { … }");
      // After an error, Bicep may read the start of any line as a statement.
      if (LEADS_UP.test(token.value)) {
        if (keyword.role === 'name')
          throw new ScanError(start, `this could be read as a module: give "${value}" another name`);
        edits.push({ start, end, text: `'${value}'` });
      }
    }
    if (token.kind === 'newline' || isQuoted(token)) keyword = undefined;

    const startsLine = previous === undefined || previous.kind === 'newline';
    const isModule =
      token.kind === 'word' && /^(module|test)$/.test(token.value) && (startsLine || isSymbol(previous, ')'));
    if (!isModule || keyword || (next?.kind === 'word' && isQuoted(tokens[index + 2]))) continue;
    if (brackets.length === 0 && (startsLine || !isSymbol(next, '='))) keyword = { token, role: 'statement' };
    else keyword = { token, role: brackets.at(-1) === '{' && isKey(tokens, index) ? 'key' : 'name' };
  }
  return edits;
}
