// Reads a template's parameters from its tokens, so that `init` needs neither Bicep nor the template's extensions.
import { isSymbol, type Token, tokenize } from '../../../pkg/bicep/scan/lexer.ts';

export interface Parameter {
  name: string;
  /** As it is written, on one line. */
  type: string;
  isRequired: boolean;
  isSecure: boolean;
}

export function parametersOf(text: string): Parameter[] {
  const statements = statementsOf(tokenize(text));
  const nullable = new Set(
    statements.flatMap((tokens) =>
      tokens[0]?.value === 'type' && isSymbol(tokens.at(-1), '?') ? (tokens[1]?.value ?? []) : [],
    ),
  );
  const parameters: Parameter[] = [];
  let isSecure = false;
  for (const tokens of statements) {
    const [keyword, name, ...rest] = tokens;
    if (isSymbol(keyword, '@')) {
      isSecure ||= /^@(sys\.)?secure\(/.test(tokens.map(({ value }) => value).join(''));
      continue;
    }
    if (keyword?.value === 'param' && name?.kind === 'word') {
      // No type holds an equals sign, so the first one starts the default.
      const equals = rest.findIndex((token) => isSymbol(token, '='));
      const typeTokens = equals < 0 ? rest : rest.slice(0, equals);
      const type = text.slice(typeTokens[0]?.start ?? 0, typeTokens.at(-1)?.end ?? 0).replace(/\s+/g, ' ');
      const isRequired = equals < 0 && !type.endsWith('?') && !nullable.has(type);
      parameters.push({ name: name.value, type, isRequired, isSecure });
    }
    isSecure = false;
  }
  return parameters;
}

/** A decorator counts as a statement. One ends with its line, unless a bracket is open or a union goes on. */
function statementsOf(tokens: Token[]): Token[][] {
  const statements: Token[][] = [];
  let [depth, hasEnded] = [0, true];
  for (const token of tokens) {
    if (token.kind === 'newline') {
      hasEnded ||= depth === 0;
      continue;
    }
    if (hasEnded && !isSymbol(token, '|')) statements.push([]);
    const statement = statements.at(-1);
    statement?.push(token);
    if (token.kind === 'symbol')
      depth += Number('([{'.includes(token.value)) - Number(')]}'.includes(token.value));
    hasEnded = depth === 0 && isSymbol(token, ')') && isSymbol(statement?.[0], '@');
  }
  return statements;
}
