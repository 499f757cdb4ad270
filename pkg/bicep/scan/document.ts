import { LRUCache } from 'lru-cache';
import { LIMITS, type Limits } from '../../base/limits.ts';
import { describePlace, type Place, type SourceFile } from '../../base/source/tree.ts';
import { checkJsonBounds, heapFor, maxTokens, readBounded, tooDeep, tooMuchMemory } from './bounds.ts';
import { BoundError, ScanError, type Token, tokenize } from './lexer.ts';
import { refuseMishaps, refusePointer, refuseStrayMarker } from './mishaps.ts';
import { type DataFormat, type Scan, scanTokens } from './scan.ts';
import { buildFailed, locate, type TextFile } from '../text-file.ts';
import { decodeFile, undecodedOffsets } from '../../base/text.ts';

/** A template or parameter file that the scanner has accepted. */
export interface Document extends TextFile {
  content: SourceFile;
  scan: Scan;
  /** The least that it takes of Bicep's heap. */
  heap: number;
}

/** Bicep would deploy a replacement character for each byte that it cannot read. In a comment that is harmless. */
function checkEncoding(bytes: Buffer, text: string, tokens: Token[]): void {
  let index = 0;
  for (const offset of undecodedOffsets(bytes, text)) {
    while ((tokens[index]?.end ?? Infinity) <= offset) index++;
    if ((tokens[index]?.start ?? Infinity) <= offset)
      throw new ScanError(offset, 'this character is not UTF-8: save the file as UTF-8');
  }
}

type Scanned = Pick<Document, 'text' | 'scan' | 'heap'>;

const CACHED_CHARACTERS = 8_000_000;
const CACHED_VERDICTS = 10_000;
const GZIP_MARK = Buffer.from([0x1f, 0x8b]);

/** Reads and checks each content once. */
export class DocumentReader {
  readonly #limits: Limits;
  readonly #scans = new LRUCache<string, Scanned>({
    maxSize: CACHED_CHARACTERS,
    sizeCalculation: ({ text, scan }) =>
      text.length + 100 * (5 + scan.declarations.size + scan.references.length),
  });
  readonly #heaps = new LRUCache<string, number>({ max: CACHED_VERDICTS });

  constructor(limits = LIMITS) {
    this.#limits = limits;
  }

  async read({ source, path }: Place, file: SourceFile): Promise<Document> {
    const scanned = this.#scans.get(file.digest) ?? (await this.#scan({ source, path }, file));
    this.#scans.set(file.digest, scanned);
    return { source, path, content: file, ...scanned };
  }

  /** Throws unless Bicep can be given the file. Returns the least that it takes of Bicep's heap. */
  async checkData(place: Place, file: SourceFile, format: DataFormat): Promise<number> {
    const key = `${format} ${file.digest}`;
    const heap =
      this.#heaps.get(key) ?? this.#checkData(place, await readBounded(place, file, this.#limits), format);
    this.#heaps.set(key, heap);
    return heap;
  }

  #checkData(place: Place, bytes: Buffer, format: DataFormat): number {
    const isText = format !== 'archive' && format !== 'bytes';
    const file = { ...place, text: decodeFile(isText ? bytes : bytes.subarray(0, 100)) };
    refusePointer(file);
    // loadTextContent can be told an encoding, which needs no byte order mark.
    if (isText && (format !== 'text' || !file.text.includes('\0'))) refuseMishaps(file);
    // Bicep crashes on an archive that is none.
    if (format === 'archive' && !bytes.subarray(0, 2).equals(GZIP_MARK))
      throw buildFailed(file, 0, 'this is not a .tgz archive: commit the output of bicep publish-extension');
    if (format === 'json') checkJsonBounds(file, this.#limits);
    return heapFor(bytes.length);
  }

  async #scan(place: Place, content: SourceFile): Promise<Scanned> {
    const limits = this.#limits;
    const bytes = await readBounded(place, content, limits);
    // Bicep keeps the line ends inside a multi-line string, which would then depend on the author's editor.
    const text = decodeFile(bytes).replace(/\r\n?/g, '\n');
    const file = { ...place, text };
    refuseMishaps(file);
    try {
      const tokens = tokenize(text, { nesting: limits.nesting, tokens: maxTokens(limits) });
      refuseStrayMarker(file, tokens);
      checkEncoding(bytes, text, tokens);
      return { text, scan: scanTokens(tokens), heap: heapFor(text.length, tokens.length) };
    } catch (error) {
      if (error instanceof ScanError) throw buildFailed(file, error.offset, error.message);
      if (!(error instanceof BoundError)) throw error;
      throw error.bound === 'nesting'
        ? tooDeep(locate(file, error.offset), limits)
        : tooMuchMemory(describePlace(place), limits);
    }
  }
}
