import { float, orderedObject } from '../../../base/json/exact.ts';
import { integer, type Json } from '../../../base/json/json.ts';
import type { Budget } from '../../budget.ts';
import { PART_SIZE } from '../../extent.ts';
import { InputError } from '../input-error.ts';

const SPACE = /[\p{White_Space}\0]*/uy;
const SPACE_OR_COMMENT = /[\p{White_Space}\0]+|\/\*.*?\*\/|\/\/[^\r\n]*/suy;
const BARE_KEY = /[\p{L}\p{Nd}_$]+/uy;
const WORD = /[^\p{White_Space},\]}/)]+/uy;
const STRING_PIECE = /[^"'\\]+|\\u[\da-fA-F]{4}|\\[btnfr"'\\/]|["']/y;

const KEYWORDS = new Map<string, Json>([
  ['true', true],
  ['false', false],
  ['null', null],
  ['undefined', null],
  // JSON has no such numbers, so ARM writes them as text.
  ['NaN', 'NaN'],
  ['Infinity', 'Infinity'],
  ['-Infinity', '-Infinity'],
]);

/**
 * Reads JSON as Json.NET does: with comments, single quotes, bare keys, stray commas, octal and hexadecimal
 * numbers, and brackets left open at the end. Whatever follows the first value is ignored.
 */
export function parseLenientJson(text: string, budget: Budget): Json {
  return new Reader(text, budget).value(0);
}

function parseNumber(word: string): Json | undefined {
  if (/^0x[\da-f]{1,16}$/i.test(word)) return integer(BigInt.asIntN(64, BigInt(word)));
  if (/^0[^.e]/i.test(word)) return /^[0-7]+$/.test(word) ? integer(BigInt(`0o${word}`)) : undefined;
  if (/^-?\d{1,380}$/.test(word)) return integer(BigInt(word));
  if (!/^-?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i.test(word)) return undefined;
  return Number.isFinite(Number(word)) ? float(Number(word)) : String(Number(word));
}

class Reader {
  readonly #text: string;
  readonly #budget: Budget;
  #offset = 0;
  #parts = 0;

  constructor(text: string, budget: Budget) {
    this.#budget = budget;
    this.#text = text;
  }

  value(depth: number): Json {
    this.#budget.checkDepth(depth);
    this.#budget.checkLength(++this.#parts * PART_SIZE);
    const next = this.#peek();
    if (next === ',') return null;
    if (next === '"' || next === "'") return this.#string(next);
    if (this.#accept('[')) return this.#list(']', () => this.value(depth + 1));
    if (this.#accept('{')) {
      const members = new Map<string, Json>();
      this.#list('}', () => {
        const key = this.#key();
        members.delete(key);
        members.set(key, this.value(depth + 1));
      });
      return orderedObject(members);
    }
    const word = this.#match(WORD) ?? '';
    const value = KEYWORDS.has(word) ? KEYWORDS.get(word) : parseNumber(word);
    if (value === undefined) throw this.#invalid();
    return value;
  }

  #list<T>(close: string, read: () => T): T[] {
    const items: T[] = [];
    while (!this.#accept(close)) {
      items.push(read());
      if (this.#peek() === undefined) break;
      if (!this.#accept(',') && this.#peek() !== close) throw this.#invalid();
    }
    return items;
  }

  #key(): string {
    const next = this.#peek();
    const key = next === '"' || next === "'" ? this.#string(next) : this.#match(BARE_KEY);
    this.#match(SPACE);
    if (key === undefined || this.#text[this.#offset++] !== ':') throw this.#invalid();
    return key;
  }

  #string(quote: string): string {
    this.#offset++;
    let text = '';
    for (let piece = this.#match(STRING_PIECE); piece !== quote; piece = this.#match(STRING_PIECE)) {
      if (piece === undefined) throw this.#invalid();
      if (piece === "\\'") text += "'";
      else text += piece.startsWith('\\') ? (JSON.parse(`"${piece}"`) as string) : piece;
    }
    return text.toWellFormed();
  }

  #peek(): string | undefined {
    while (this.#match(SPACE_OR_COMMENT) !== undefined);
    return this.#text[this.#offset];
  }

  #accept(character: string): boolean {
    const found = this.#peek() === character;
    if (found) this.#offset++;
    return found;
  }

  #match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#offset;
    const text = pattern.exec(this.#text)?.[0];
    this.#offset += text?.length ?? 0;
    return text;
  }

  #invalid(): InputError {
    return new InputError(`the text is not valid JSON near character ${this.#offset + 1}`);
  }
}
