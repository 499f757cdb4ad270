import type { Span } from '../text.ts';

export interface Token extends Span {
  /** A `string` is a plain one-line literal; `text` is a piece of any other string. */
  kind: 'word' | 'string' | 'text' | 'newline' | 'symbol';
  /** For a `string`, what it means; for a `word` or `symbol`, as written. */
  value: string;
}

/** Something that the scanner refuses, at an offset of the file. */
export class ScanError extends Error {
  readonly offset: number;

  constructor(offset: number, message: string) {
    super(message);
    this.offset = offset;
  }
}

export interface Bounds {
  /** Of brackets and interpolations. */
  nesting: number;
  tokens: number;
}

export class BoundError extends Error {
  readonly offset: number;
  readonly bound: keyof Bounds;

  constructor(offset: number, bound: keyof Bounds) {
    super(`the text is past its bound on ${bound}`);
    this.offset = offset;
    this.bound = bound;
  }
}

interface OpenString {
  start: number;
  /** For a multi-line string, how many `$` open an interpolation (0: none does). */
  dollars?: number;
  /** Where a multi-line string's closing quotes are. */
  end?: number;
  /** How many objects are open in its current interpolation. */
  objects: number;
}

const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', '\\': '\\', "'": "'", $: '$' };
// Bicep drops a byte order mark, so a second one must not hide the statement behind it.
const TRIVIA =
  /[ \t\ufeff]+|\/\/[^\r\n]*|#(?:disable-next-line|disable-diagnostics|restore-diagnostics)[\w \t-]*/y;
const WORD = /[A-Za-z_]\w*/y;
const NEWLINES = /[\r\n]+/y;
/** Bicep reads on as if any other character were not there, so one could hide a statement. */
const BEFORE_SYMBOL = /(?=[-\d'{}()[\]<>,.?:;+*/%!=|@]|&&(?!&)|(?<=(?<!&)&)&|(?<=\[[\s?]*)\^)/y;
const DOLLARS = /\$*/y;
const PLAIN_TEXT = /[^'\\$\r\n]+/y;
const UNICODE_ESCAPE = /\\u\{([\da-fA-F]+)\}/y;
const TRIPLE_QUOTE = "'''";
/** No path or name is longer, and keeping the value of a longer string would only cost memory. */
const MAX_VALUE_LENGTH = 4096;

/**
 * Splits Bicep into tokens, without comments. It refuses text that Bicep could split another way,
 * so nothing that Bicep reads as code can hide in what this reads as a string or comment.
 */
export function tokenize(text: string, bounds: Bounds = { nesting: Infinity, tokens: Infinity }): Token[] {
  return new Lexer(text, bounds).run();
}

class Lexer {
  readonly #text: string;
  readonly #tokens: Token[] = [];
  /** Strings whose interpolation is being read, innermost last. */
  readonly #open: OpenString[] = [];
  readonly #bounds: Bounds;
  #offset = 0;
  #depth = 0;

  constructor(text: string, bounds: Bounds) {
    this.#bounds = bounds;
    this.#text = text;
  }

  run(): Token[] {
    while (this.#offset < this.#text.length) this.#next();
    if (this.#open[0]) throw unterminated(this.#open[0]);
    return this.#tokens;
  }

  #next(): void {
    const start = this.#offset;
    if (this.#take(TRIVIA)) return;
    if (this.#text.startsWith('/*', start)) return this.#blockComment();
    if (this.#take(WORD)) return this.#push('word', start);
    if (this.#take(NEWLINES)) {
      const oneLine = this.#open.find((string) => string.dollars === undefined);
      if (oneLine) throw unterminated(oneLine);
      return this.#push('newline', start);
    }
    const dollars = this.#take(DOLLARS)?.[0].length ?? 0;
    if (this.#text.startsWith(TRIPLE_QUOTE, this.#offset)) {
      this.#offset += TRIPLE_QUOTE.length;
      const end = this.#text.indexOf(TRIPLE_QUOTE, this.#offset);
      return this.#multilinePiece({ start, dollars, end, objects: 0 }, start);
    }
    if (dollars > 0 || !this.#take(BEFORE_SYMBOL)) throw strayCharacter(this.#text, start);

    const character = this.#text.charAt(this.#offset++);
    if (character === "'") return this.#piece({ start, objects: 0 }, start);
    if ('([{'.includes(character)) this.#descend(start);
    if (')]}'.includes(character)) this.#depth = Math.max(this.#depth - 1, 0);
    const enclosing = this.#open.at(-1);
    if (character !== '}' || enclosing?.objects !== 0) {
      if (enclosing && character === '{') enclosing.objects++;
      if (enclosing && character === '}') enclosing.objects--;
      return this.#push('symbol', start);
    }
    this.#open.pop();
    if (enclosing.dollars === undefined) this.#piece(enclosing, start);
    else this.#multilinePiece(enclosing, start);
  }

  #blockComment(): void {
    const end = this.#text.indexOf('*/', this.#offset + 2);
    if (end < 0) throw new ScanError(this.#offset, 'this comment is never closed: add */');
    this.#offset = end + 2;
  }

  /** Reads a one-line string up to its end or its next interpolation. */
  #piece(string: OpenString, start: number): void {
    let value = '';
    const append = (piece: string): void => {
      if (value.length <= MAX_VALUE_LENGTH) value += piece;
    };
    for (;;) {
      append(this.#take(PLAIN_TEXT)?.[0] ?? '');
      const character = this.#text[this.#offset];
      if (character === undefined || character === '\n' || character === '\r') throw unterminated(string);
      if (character === '\\') {
        append(this.#escape());
        continue;
      }
      this.#offset++;
      const isPlain = start === string.start && value.length <= MAX_VALUE_LENGTH;
      if (character === "'") return this.#push(isPlain ? 'string' : 'text', start, isPlain ? value : '');
      if (this.#text[this.#offset] === '{') return this.#interpolate(string, start);
      append(character);
    }
  }

  #escape(): string {
    const start = this.#offset;
    const codePoint = Number.parseInt(this.#take(UNICODE_ESCAPE)?.[1] ?? '', 16);
    if (codePoint <= 0x10ffff) return String.fromCodePoint(codePoint);
    const escaped = ESCAPES[this.#text[start + 1] ?? ''];
    if (escaped === undefined) {
      throw new ScanError(
        start,
        'this escape sequence is not valid: write / in a path, and \\\\ for a backslash',
      );
    }
    this.#offset = start + 2;
    return escaped;
  }

  #multilinePiece(string: OpenString, start: number): void {
    const { dollars = 0, end = -1 } = string;
    // A Bicep that knows no interpolation ends the string at the first triple quote, so this must too.
    if (end < this.#offset) throw unterminated(string);

    const hole = dollars === 0 ? -1 : this.#text.slice(this.#offset, end).indexOf(`${'$'.repeat(dollars)}{`);
    if (hole >= 0) {
      this.#offset += hole + dollars;
      return this.#interpolate(string, start);
    }
    this.#offset = end;
    while (this.#text[this.#offset] === "'") this.#offset++;
    this.#push('text', start, '');
  }

  #interpolate(string: OpenString, start: number): void {
    this.#descend(this.#offset++);
    this.#open.push(string);
    this.#push('text', start, '');
  }

  #descend(offset: number): void {
    if (++this.#depth > this.#bounds.nesting) throw new BoundError(offset, 'nesting');
  }

  #take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#offset;
    const found = pattern.exec(this.#text);
    if (found) this.#offset = pattern.lastIndex;
    return found;
  }

  #push(kind: Token['kind'], start: number, value = this.#text.slice(start, this.#offset)): void {
    if (this.#tokens.push({ kind, start, end: this.#offset, value }) > this.#bounds.tokens)
      throw new BoundError(start, 'tokens');
  }
}

function unterminated(string: OpenString): ScanError {
  const quote = string.dollars === undefined ? "' on the same line" : TRIPLE_QUOTE;
  return new ScanError(string.start, `this string is never closed: add ${quote}`);
}

function strayCharacter(text: string, offset: number): ScanError {
  const code = text.codePointAt(offset) ?? 0;
  const character = String.fromCodePoint(code);
  if (/["\u2018-\u201d]/.test(character))
    return new ScanError(offset, "Bicep has no such quotes: put text in single quotes (')");
  const name = /[!-~]/.test(character) ? character : `U+${code.toString(16).toUpperCase().padStart(4, '0')}`;
  return new ScanError(offset, `the character ${name} means nothing in Bicep outside a string: remove it`);
}
