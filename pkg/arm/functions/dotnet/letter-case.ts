import type { ValueObject } from '../../value.ts';
import { inPieces } from '../long-text.ts';

// .NET changes case one character at a time, whatever its neighbours, and never changes the length.

const NON_ASCII = /[^\0-\x7f]/;

export function toLower(text: string): string {
  if (!NON_ASCII.test(text)) return text.toLowerCase();
  return inPieces(text, (piece) =>
    piece.replace(/./gsu, (letter) => sameLength(letter, letter.toLowerCase()) ?? letter),
  );
}

export function toUpper(text: string): string {
  if (!NON_ASCII.test(text)) return text.toUpperCase();
  return inPieces(text, (piece) =>
    piece.replace(
      /[^\u0131]/gu,
      (letter) => sameLength(letter, letter.toUpperCase()) ?? upperWithMarks(letter) ?? letter,
    ),
  );
}

/** JavaScript makes two letters of the Greek ᾳ, though its capital ᾼ exists. */
function upperWithMarks(letter: string): string | undefined {
  const [base = '', ...marks] = letter.normalize('NFD');
  return marks.length === 0
    ? undefined
    : sameLength(letter, (base.toUpperCase() + marks.join('')).normalize());
}

function sameLength(letter: string, changed: string): string | undefined {
  return changed.length === letter.length ? changed : undefined;
}

/** Equal for two property names that ARM takes to be the same. */
export function foldKey(key: string): string {
  // The long s has an ASCII capital, but is a letter of its own here.
  return key.split('ſ').map(toUpper).join('ſ');
}

/** The object's own spelling of a property name; an exact match wins. */
export function findKey(object: ValueObject, key: string): string | undefined {
  if (Object.hasOwn(object, key)) return key;
  const folded = foldKey(key);
  return Object.keys(object).find((candidate) => foldKey(candidate) === folded);
}
