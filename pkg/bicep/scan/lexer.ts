import { type Span, stringLiteral } from '../text.ts';

export interface Token extends Span {
  /** A `string` is a plain one-line literal; `text` is a piece of any other string. */
  kind: 'word' | 'string' | 'text' | 'newline' | 'symbol';
  /** For a `string`, what it means; for a `word` or `symbol`, as written. */
  value: string;
  /** For a piece of a multi-line string within another's interpolation: the same, as a piece of a one-line string. */
  inOneLine?: string;
}

export function isSymbol(token: Token | undefined, symbol: string | undefined): boolean {
  return token?.kind === 'symbol' && token.value === symbol;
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
}

const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', '\\': '\\', "'": "'", $: '$' };
// Bicep drops one byte order mark at the start, so that one must not hide the statement behind it.
const TRIVIA = /^\ufeff|[ \t]+|\/\/[^\r\n]*/y;
const DIRECTIVE = /#(?:disable-next-line|disable-diagnostics|restore-diagnostics)[\w \t-]*/y;
const AT_LINE_START = /(?<=(?:^\ufeff?|\n)[ \t]*)/y;
const WORD = /[A-Za-z_]\w*/y;
const NEWLINES = /[\r\n]+/y;
/**
 * Bicep's operators and numbers, longest first. Bicep reads on after any other character as if it were not
 * there, so such a character could hide a statement.
 */
const SYMBOL = /\.\.\.|\?\?|::|[!<>=]=|[!=]~|=>|&&|\|\||\d+|[-{}()[\]<>,.?:;+*/%!=|@^]/y;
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
  #isAfterDirective = false;
  #hasNestedQuotes = false;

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
    if (this.#take(NEWLINES)) return this.#newline(start);
    // Bicep reads the words of a misplaced directive as code, and so does a Bicep that does not know it.
    if (this.#isAfterDirective) throw misplacedDirective(start);
    if (this.#text[start] === '#') return this.#directive(start);
    if (this.#take(WORD)) return this.#push('word', start);

    const dollars = this.#take(DOLLARS)?.[0].length ?? 0;
    if (this.#text.startsWith(TRIPLE_QUOTE, this.#offset)) {
      this.#offset += TRIPLE_QUOTE.length;
      const end = this.#text.indexOf(TRIPLE_QUOTE, this.#offset);
      return this.#multilinePiece({ start, dollars, end }, start);
    }
    if (this.#text[start] === "'") {
      this.#offset++;
      return this.#piece({ start }, start);
    }
    const [symbol] = (dollars === 0 && this.#take(SYMBOL)) || [];
    if (symbol === undefined || (symbol === '^' && !this.#isAtIndex()))
      throw strayCharacter(this.#text, start);
    this.#symbol(symbol, start);
  }

  /** Older Bicep does not know `^`, so it is allowed only where it cannot hide a statement: in `[^` and `[?^`. */
  #isAtIndex(): boolean {
    return isSymbol(this.#tokens.at(isSymbol(this.#tokens.at(-1), '?') ? -2 : -1), '[');
  }

  /** At a line break in an interpolation, Bicep gives up every open string and reads on as code. */
  #newline(start: number): void {
    const oneLine = this.#open.find((string) => string.dollars === undefined);
    if (oneLine) throw unterminated(oneLine);
    if (this.#open.length > 0)
      throw new ScanError(start, 'Bicep allows no line break inside ${ }: close it with } on this line');
    this.#isAfterDirective = false;
    this.#push('newline', start);
  }

  #directive(start: number): void {
    const startsLine = this.#take(AT_LINE_START) !== null;
    if (!this.#take(DIRECTIVE)) throw strayCharacter(this.#text, start);
    if (!startsLine) throw misplacedDirective(start);
    this.#isAfterDirective = true;
  }

  #symbol(symbol: string, start: number): void {
    // After a brace in an interpolation, Bicep finds no end to the string, whatever follows.
    if (symbol === '{' && this.#open.length > 0)
      throw new ScanError(start, 'Bicep allows no object inside ${ }: put it in a variable');
    if ('([{'.includes(symbol)) this.#descend(start);
    if (')]}'.includes(symbol)) this.#depth = Math.max(this.#depth - 1, 0);
    const enclosing = symbol === '}' ? this.#open.pop() : undefined;
    if (enclosing === undefined) this.#push('symbol', start);
    else if (enclosing.dollars === undefined) this.#piece(enclosing, start);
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
    const from = this.#offset;
    const isNested = this.#open.some(({ dollars }) => dollars !== undefined);
    this.#hasNestedQuotes ||= isNested;
    // A Bicep that knows no interpolation ends the string at the first triple quote, so this must too.
    // A nested string is no such end, since it is written on one line before Bicep sees it.
    if (this.#hasNestedQuotes && (string.end ?? 0) < from)
      string.end = this.#text.indexOf(TRIPLE_QUOTE, from);
    const { dollars = 0, end = -1 } = string;
    if (end < from) throw unterminated(string);

    const hole = dollars === 0 ? -1 : this.#text.slice(from, end).indexOf(`${'$'.repeat(dollars)}{`);
    if (hole >= 0) {
      this.#offset += hole + dollars;
      this.#interpolate(string, start);
    } else {
      this.#offset = end;
      while (this.#text[this.#offset] === "'") this.#offset++;
      this.#push('text', start, '');
    }
    const token = this.#tokens.at(-1);
    if (!isNested || token === undefined) return;
    const content = this.#text.slice(from, hole >= 0 ? from + hole : this.#offset - TRIPLE_QUOTE.length);
    token.inOneLine = oneLinePiece(content, start === string.start, hole < 0);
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

/** The whole string is put in brackets, so that it cannot join a quote beside it. */
function oneLinePiece(content: string, isFirst: boolean, isLast: boolean): string {
  // Bicep drops a line break that follows the opening quotes.
  const escaped = stringLiteral(isFirst ? content.replace(/^\r?\n?/, '') : content).slice(1, -1);
  return `${isFirst ? "('" : '}'}${escaped}${isLast ? "')" : '${'}`;
}

function unterminated(string: OpenString): ScanError {
  const quote = string.dollars === undefined ? "' on the same line" : TRIPLE_QUOTE;
  return new ScanError(string.start, `this string is never closed: add ${quote}`);
}

function misplacedDirective(offset: number): ScanError {
  return new ScanError(offset, 'a directive must have its line to itself: move it to a line of its own');
}

function strayCharacter(text: string, offset: number): ScanError {
  const code = text.codePointAt(offset) ?? 0;
  const character = String.fromCodePoint(code);
  if (/["\u2018-\u201d]/.test(character))
    return new ScanError(offset, "Bicep has no such quotes: put text in single quotes (')");
  const name = /[!-~]/.test(character) ? character : `U+${code.toString(16).toUpperCase().padStart(4, '0')}`;
  return new ScanError(offset, `the character ${name} means nothing in Bicep outside a string: remove it`);
}
