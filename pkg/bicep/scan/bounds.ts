// What is refused before Bicep starts, because Bicep or this process could not survive it.
import jsonc from 'jsonc-parser';
import type { Failure } from '../../base/failure.ts';
import { limitExceeded, type Limits } from '../../base/limits.ts';
import { describePlace, type Place, type SourceFile } from '../../base/source/tree.ts';
import { locate, type TextFile } from '../text-file.ts';

// Each is less than Bicep needs, so nothing is refused that it could have compiled.
const HEAP_PER_TOKEN = 512;
const HEAP_PER_JSON_TOKEN = 128;
const HEAP_PER_BYTE = 4;
const HEAP_PER_FILE = 16_384;

export function maxTokens({ compileBytes }: Limits): number {
  return compileBytes / HEAP_PER_TOKEN;
}

/** This process holds all of a release's files and their compiled forms at once. */
export function maxReleaseBytes({ compileBytes }: Limits): number {
  return compileBytes / HEAP_PER_BYTE;
}

/** The least that a file takes of Bicep's heap. */
export function heapFor(bytes: number, tokens = 0): number {
  return HEAP_PER_FILE + bytes * HEAP_PER_BYTE + tokens * HEAP_PER_TOKEN;
}

export function tooMuchMemory(file: string, limits: Limits): Failure {
  const what = `${file}: the memory to compile it, with the files that it uses,`;
  return limitExceeded(what, limits, 'compileBytes', 'split or simplify it');
}

export function tooDeep(at: string, limits: Limits): Failure {
  return limitExceeded(`${at}: the nesting`, limits, 'nesting', 'flatten it');
}

export async function readBounded(place: Place, file: SourceFile, limits: Limits): Promise<Buffer> {
  const bytes = await file.read();
  if (bytes.length <= limits.fileBytes) return bytes;
  throw limitExceeded(describePlace(place), limits, 'fileBytes', 'use a smaller file');
}

/** Parsers recurse, so this reads tokens alone. */
export function checkJsonBounds(file: TextFile, limits: Limits): void {
  const scanner = jsonc.createScanner(file.text, true);
  let [depth, values] = [0, 0];
  for (scanner.scan(); scanner.getTokenOffset() < file.text.length; scanner.scan()) {
    const first = file.text[scanner.getTokenOffset()];
    if (first === '{' || first === '[') depth++;
    else if (first === '}' || first === ']') depth = Math.max(depth - 1, 0);
    else if (first !== ',') continue;
    if (depth > limits.nesting) throw tooDeep(locate(file, scanner.getTokenOffset()), limits);
    if (++values * HEAP_PER_JSON_TOKEN > limits.compileBytes)
      throw tooMuchMemory(describePlace(file), limits);
  }
}
