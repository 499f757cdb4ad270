import { isUtf8 } from 'node:buffer';
import { inPieces } from '../long-text.ts';

/** The escapes of one UTF-8 character, by their form alone. */
const ESCAPED_CHARACTER =
  /%[0-7][\da-f]|%[cd][\da-f]%[89ab][\da-f]|%e[\da-f](?:%[89ab][\da-f]){2}|%f[0-7](?:%[89ab][\da-f]){3}/gi;

/** Escapes all but the unreserved characters of RFC 3986. */
export function percentEncode(text: string): string {
  return inPieces(text, (piece) =>
    piece.replace(/[^\w.~-]+/g, (run) =>
      Buffer.from(run).toString('hex').toUpperCase().replace(/../g, '%$&'),
    ),
  );
}

/** Leaves alone an escape that is not UTF-8. */
export function percentDecode(text: string): string {
  return text.replace(ESCAPED_CHARACTER, (escapes) => {
    const bytes = Buffer.from(escapes.replaceAll('%', ''), 'hex');
    return isUtf8(bytes) ? bytes.toString() : escapes;
  });
}

/** As in a form: a plus is a space, and an escape that is not UTF-8 becomes U+FFFD. */
export function formDecode(text: string): string {
  return text
    .replaceAll('+', ' ')
    .replace(/(?:%[\da-f]{2})+/gi, (escapes) => Buffer.from(escapes.replaceAll('%', ''), 'hex').toString());
}
