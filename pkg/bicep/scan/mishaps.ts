// Files that are not what their names say, because of something that happened on the way to Git.
import type { Token } from './lexer.ts';
import { buildFailed, type TextFile } from '../text-file.ts';

const LFS_POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\n/;
/** In each format that SOPS writes. */
const SOPS_MAC = /(?:\b|_)mac"?[ \t]{0,40}[:=] ?"?ENC\[AES256_GCM,/;
const CONFLICT_MARKER = /(?:<{7}|={7}|>{7}|\|{7})(?: |\r?$)/my;

export function refusePointer(file: TextFile): void {
  if (!LFS_POINTER.test(file.text)) return;
  throw buildFailed(
    file,
    0,
    'this is a Git LFS pointer, and Flux does not fetch what it points to: commit the file without LFS',
  );
}

export function refuseMishaps(file: TextFile): void {
  const { text } = file;
  refusePointer(file);
  if (/^\0|^.\0/s.test(text))
    throw buildFailed(
      file,
      0,
      'this is not text, or is UTF-16 without a byte order mark: save the file as UTF-8',
    );
  if (SOPS_MAC.test(text)) {
    throw buildFailed(
      file,
      0,
      'this file is encrypted with SOPS: commit it decrypted, and put its secrets in a Secret that parametersFrom names',
    );
  }
  const conflict = text.search(/^<{7}(?: |\r?$)/m);
  if (conflict >= 0 && /^>{7}(?: |\r?$)/m.test(text.slice(conflict))) throw conflictAt(file, conflict);
}

/** One marker that is left of a conflict means nothing in code, though it may in a string. */
export function refuseStrayMarker(file: TextFile, tokens: Token[]): void {
  const marker = tokens.find(({ kind, start }, index) => {
    CONFLICT_MARKER.lastIndex = start;
    return (
      kind === 'symbol' &&
      (tokens[index - 1]?.kind ?? 'newline') === 'newline' &&
      CONFLICT_MARKER.test(file.text)
    );
  });
  if (marker) throw conflictAt(file, marker.start);
}

/** It would compile, and all that it declared before would be pruned. */
export function refuseEmptyTemplate(file: TextFile): void {
  if (file.text.trim() !== '') return;
  throw buildFailed(
    file,
    0,
    'the file is empty: restore its content, or put a comment in it if it is meant to declare nothing',
  );
}

function conflictAt(file: TextFile, offset: number): Error {
  return buildFailed(
    file,
    offset,
    'this is a merge conflict marker: resolve the conflict and remove the markers',
  );
}
