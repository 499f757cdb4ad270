import { isUtf8 } from 'node:buffer';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** Decodes a file as editors save it: UTF-8, or UTF-16 with a byte order mark. */
export function decodeFile(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

/**
 * The offsets in a file's decoded text at which bytes could not be read, as in a file that was saved in a
 * Windows code page. Valid UTF-8 has none, even if it holds the replacement character itself.
 */
export function undecodedOffsets(bytes: Uint8Array, text: string): Iterable<number> {
  return isUtf8(bytes) ? [] : text.matchAll(/\ufffd/g).map(({ index }) => index);
}
