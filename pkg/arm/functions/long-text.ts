// What JavaScript's own string methods do badly on megabytes.

/** The memory that a function needs for each character of a text that it takes apart. */
export const BYTES_PER_PARSED_CHARACTER = 64;
/** Up to this length, V8's search is linear. */
const SHORT_NEEDLE = 200;

/** `replace` holds every match at once, so a pattern that matches single characters is applied in pieces. */
export function inPieces(text: string, change: (piece: string) => string): string {
  return text.replace(/.{1,4096}/gsu, change);
}

/** Like `indexOf`, which may take hours for a long needle and cannot be interrupted. */
export function search(text: string, needle: string, from = 0): number {
  const start = needle.slice(0, SHORT_NEEDLE);
  let at = text.indexOf(start, from);
  while (at >= 0 && !text.startsWith(needle, at)) at = text.indexOf(start, at + 1);
  return at;
}

/** Like `split`, with `search`. The separator must not be empty. */
export function splitAt(text: string, separator: string): string[] {
  if (separator.length <= SHORT_NEEDLE) return text.split(separator);
  const pieces: string[] = [];
  let start = 0;
  for (let at = search(text, separator); at >= 0; at = search(text, separator, start)) {
    pieces.push(text.slice(start, at));
    start = at + separator.length;
  }
  return [...pieces, text.slice(start)];
}
