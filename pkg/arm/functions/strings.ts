import type { Budget } from '../budget.ts';
import { isInteger } from './arguments.ts';
import type { BuiltIns } from './built-in.ts';
import { endsWithText, startsWithText } from './dotnet/collation.ts';
import { formatComposite } from './dotnet/composite-format.ts';
import { InputError } from './input-error.ts';
import { foldKey, toLower, toUpper } from './dotnet/letter-case.ts';
import { search, splitAt } from './long-text.ts';
import { scalarText, toText } from './to-text.ts';
import { trim, WHITE_SPACE } from './dotnet/white-space.ts';

/** ARM's own limit for `padLeft`. */
const MAX_PADDED = 16;
/** In characters. V8 refuses a regular expression that is much larger. */
const MAX_DELIMITERS = 10_000;

export function joinTexts(texts: string[], separator: string, budget: Budget): string {
  budget.checkLength(
    texts.reduce((length, text) => length + text.length + separator.length, -separator.length),
  );
  return texts.join(separator);
}

/** Where two delimiters match at one place, the first in the list wins. */
function split(text: string, delimiters: string[]): string[] {
  if (delimiters.length === 0) return text.split(WHITE_SPACE);
  const [first, ...others] = delimiters.filter(Boolean);
  if (first === undefined) return [text];
  if (others.length === 0) return splitAt(text, first);
  const pattern = [first, ...others].map((delimiter) => delimiter.replace(/[^\w]/g, '\\$&')).join('|');
  if (pattern.length > MAX_DELIMITERS) throw new InputError('the delimiters are too long');
  return text.split(new RegExp(pattern));
}

function matchesWildcards(text: string, pattern: string): boolean {
  const [head = '', ...middle] = pattern.split('*');
  const tail = middle.pop();
  if (tail === undefined) return text === pattern;
  let offset = head.length;
  for (const part of middle) {
    const found = search(text, part, offset);
    if (found < 0) return false;
    offset = found + part.length;
  }
  return text.startsWith(head) && text.slice(offset).endsWith(tail);
}

export const stringFunctions: BuiltIns = {
  string: { arity: [1, 1], run: (args) => toText(args.value(0)) },
  format: {
    arity: [1, Infinity],
    run: (args) => formatComposite(args.string(0), args.values.slice(1), args.budget),
  },
  toLower: { arity: [1, 1], run: (args) => toLower(args.string(0)) },
  toUpper: { arity: [1, 1], run: (args) => toUpper(args.string(0)) },
  trim: { arity: [1, 1], run: (args) => trim(args.string(0)) },
  startsWith: { arity: [2, 2], run: (args) => startsWithText(args.string(0), args.string(1)) },
  endsWith: { arity: [2, 2], run: (args) => endsWithText(args.string(0), args.string(1)) },
  like: { arity: [2, 2], run: (args) => matchesWildcards(foldKey(args.string(0)), foldKey(args.string(1))) },
  join: {
    arity: [2, 2],
    run: (args) => joinTexts(args.array(0).map(scalarText), args.string(1), args.budget),
  },
  split: {
    arity: [2, 2],
    run(args) {
      const delimiters = [args.sequence(1)].flat();
      if (!delimiters.every((delimiter) => typeof delimiter === 'string')) {
        throw new InputError('every delimiter must be a string');
      }
      return split(args.string(0), delimiters);
    },
  },
  replace: {
    arity: [3, 3],
    run(args) {
      if (args.string(1) === '') throw new InputError('the text to replace is empty');
      return joinTexts(splitAt(args.string(0), args.string(1)), args.string(2), args.budget);
    },
  },
  substring: {
    arity: [2, 3],
    run(args) {
      const [text, start] = [args.string(0), args.smallInteger(1)];
      const end = args.has(2) ? start + args.smallInteger(2) : text.length;
      if (start < 0 || end < start || end > text.length) {
        throw new InputError(`the part from ${start} to ${end} is outside a string of length ${text.length}`);
      }
      return text.slice(start, end);
    },
  },
  padLeft: {
    arity: [2, 3],
    run(args) {
      const value = args.value(0);
      if (typeof value !== 'string' && !isInteger(value)) throw args.mismatch(0, 'a string or an integer');
      const [length, padding] = [args.smallInteger(1), args.has(2) ? args.string(2) : ' '];
      if (length < 1 || length > MAX_PADDED)
        throw new InputError(`the length must be from 1 to ${MAX_PADDED}`);
      if (padding.length !== 1) throw new InputError('the padding must be one character');
      return value.toString().padStart(length, padding);
    },
  },
};
