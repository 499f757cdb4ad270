import { LRUCache } from 'lru-cache';
import { type Failure, stalled } from '../runtime/failure.ts';
import { describePlace, type Place, type SourceFile } from '../source/tree.ts';
import { ScanError, tokenize } from './lexer.ts';
import { type Scan, scan } from './scan.ts';
import { decodeText, describeOffset, isMisencoded } from './text.ts';

/** A text file in a source. */
export interface TextFile extends Place {
  text: string;
}

/** A template or parameter file that the scanner has accepted. */
export interface Document extends TextFile {
  content: SourceFile;
  scan: Scan;
}

/** `file:line:column` */
export function locate(file: TextFile, offset: number): string {
  return `${describePlace(file)}:${describeOffset(file.text, offset)}`;
}

export function buildFailed(file: TextFile, offset: number, message: string): Failure {
  return stalled('BuildFailed', `${locate(file, offset)}: ${message}`);
}

/** Bicep would deploy a replacement character for each byte that it cannot read. In a comment that is harmless. */
function checkEncoding(bytes: Buffer, text: string): void {
  if (/^\0|^.\0/s.test(text))
    throw new ScanError(
      0,
      'this is not text, or is UTF-16 without a byte order mark: save the file as UTF-8',
    );
  if (!isMisencoded(bytes)) return;
  for (const { start, end } of tokenize(text)) {
    const at = text.slice(start, end).indexOf('\ufffd');
    if (at >= 0) throw new ScanError(start + at, 'this character is not UTF-8: save the file as UTF-8');
  }
}

const CACHED_CHARACTERS = 8_000_000;

/** Reads and scans each content once. */
export class DocumentReader {
  readonly #scans = new LRUCache<string, { text: string; scan: Scan }>({
    maxSize: CACHED_CHARACTERS,
    sizeCalculation: ({ text }) => text.length + 500,
  });

  async read({ source, path }: Place, file: SourceFile): Promise<Document> {
    let scanned = this.#scans.get(file.digest);
    if (scanned === undefined) {
      const bytes = await file.read();
      const text = decodeText(bytes);
      try {
        checkEncoding(bytes, text);
        scanned = { text, scan: scan(text) };
      } catch (error) {
        throw error instanceof ScanError
          ? buildFailed({ source, path, text }, error.offset, error.message)
          : error;
      }
      this.#scans.set(file.digest, scanned);
    }
    return { source, path, content: file, ...scanned };
  }
}
