import { EvaluationError } from './errors.ts';

type Punctuation = '(' | ')' | '[' | ']' | ',' | '.';

export interface Token {
  kind: 'name' | 'integer' | 'string' | 'end' | Punctuation;
  /** For a string, its content with the quotes undone. */
  text: string;
  offset: number;
}

const SPACE = /\s*/y;
const WORDS = [
  ['name', /[\p{L}_$][\p{L}\p{N}_$]*/uy],
  ['integer', /[-+]?\d+/y],
] as const;

export function syntaxError(problem: string, offset: number): EvaluationError {
  return new EvaluationError(`invalid expression: ${problem} at character ${offset + 1}`);
}

/** Hands out the tokens of an expression one at a time. */
export class Lexer {
  readonly #source: string;
  #offset = 0;
  #next: Token;

  constructor(source: string) {
    this.#source = source;
    this.#next = this.#scan();
  }

  peek(): Token {
    return this.#next;
  }

  /** Consumes the next token if it is of this kind. */
  accept(kind: Token['kind']): Token | undefined {
    const token = this.#next;
    if (token.kind !== kind) return undefined;
    this.#next = this.#scan();
    return token;
  }

  #match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#offset;
    const text = pattern.exec(this.#source)?.[0];
    this.#offset += text?.length ?? 0;
    return text;
  }

  #scan(): Token {
    this.#match(SPACE);
    const offset = this.#offset;
    const character = this.#source[offset];
    if (character === undefined) return { kind: 'end', text: '', offset };
    if (character === "'") return this.#scanString();
    if ('()[],.'.includes(character)) {
      this.#offset++;
      return { kind: character as Punctuation, text: character, offset };
    }
    for (const [kind, pattern] of WORDS) {
      const text = this.#match(pattern);
      if (text !== undefined) return { kind, text, offset };
    }
    throw syntaxError('unexpected character', offset);
  }

  #scanString(): Token {
    const offset = this.#offset;
    let close = this.#source.indexOf("'", offset + 1);
    while (close >= 0 && this.#source[close + 1] === "'") close = this.#source.indexOf("'", close + 2);
    if (close < 0) throw syntaxError('unterminated string', offset);
    this.#offset = close + 1;
    return { kind: 'string', text: this.#source.slice(offset + 1, close).replaceAll("''", "'"), offset };
  }
}

/** A text as a literal of an expression. */
export function quoted(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}
