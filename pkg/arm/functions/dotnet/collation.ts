import { inPieces, search } from '../long-text.ts';

// ARM orders and searches text by the Unicode collation of .NET's invariant culture. English adds no rules.
const ordering = new Intl.Collator('en');
const ignoringCase = new Intl.Collator('en', { sensitivity: 'accent' });
const graphemes = new Intl.Segmenter('en');

const PRINTABLE_ASCII = /^[ -~]*$/;
const FULL_OR_HALF_WIDTH = /[\uff00-\uffef]/;

export function compareText(left: string, right: string): number {
  return ordering.compare(left, right);
}

/** The text without what a search overlooks: letter case, composition and invisible characters. */
function fold(text: string): string {
  if (PRINTABLE_ASCII.test(text)) return text.toLowerCase();
  return inPieces(text, (piece) => piece.replace(/./gsu, foldCharacter)).normalize('NFD');
}

function foldCharacter(character: string): string {
  if (ignoringCase.compare(character, '') === 0) return '';
  const plain = character.normalize(FULL_OR_HALF_WIDTH.test(character) ? 'NFD' : 'NFKD');
  const folded = [plain.toUpperCase().toLowerCase(), plain.toLowerCase()];
  return folded.find((candidate) => ignoringCase.compare(candidate, character) === 0) ?? character;
}

/** Where each match starts. A match never divides what a reader sees as one character. */
export function* findText(text: string, wanted: string): Generator<number> {
  const needle = fold(wanted);
  if (needle === '') {
    yield* [0, text.length];
    return;
  }
  const { haystack, origin } = foldForSearch(text);
  for (let at = search(haystack, needle); at >= 0; at = search(haystack, needle, at + 1)) {
    const start = origin(at);
    if (start !== undefined && origin(at + needle.length) !== undefined) yield start;
  }
}

/** `origin` maps an offset in the folded text back, if it lies between two characters. */
function foldForSearch(text: string): { haystack: string; origin: (offset: number) => number | undefined } {
  if (PRINTABLE_ASCII.test(text)) return { haystack: text.toLowerCase(), origin: (offset) => offset };
  const origins = new Map<number, number>();
  let haystack = '';
  for (const { segment, index } of graphemes.segment(text)) {
    // Unlike Unicode, .NET finds the two halves of a Windows line ending.
    if (segment === '\r\n') origins.set(haystack.length + 1, index + 1);
    origins.set(haystack.length, index);
    haystack += fold(segment);
  }
  origins.set(haystack.length, text.length);
  return { haystack, origin: (offset) => origins.get(offset) };
}

export function startsWithText(text: string, prefix: string): boolean {
  const [whole, start] = [fold(text), fold(prefix)];
  if (start === '') return true;
  return whole.startsWith(start) && !/^\p{Mn}/u.test(whole.slice(start.length));
}

export function endsWithText(text: string, suffix: string): boolean {
  return fold(text).endsWith(fold(suffix));
}
