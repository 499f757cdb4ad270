// What the image's Bicep gave for inputs of our own. `make record-bicep` records it again.
import { hash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseExactJson } from '../../base/json/exact.ts';
import { type JsonObject, parseJson } from '../../base/json/json.ts';
import type { RawDiagnostic } from '../process/process.ts';

export const RECORDED = fileURLToPath(new URL('recorded', import.meta.url));
export const RECORDING_FILE = 'recorded.json';

/** The variables that each case is compiled with. */
export const CASE_VARIABLES = { S: 'hunter2', STAGE: 'prod' };

export type RecordedAnswer = { output: JsonObject | null; diagnostics: RawDiagnostic[] } | { threw: string };

export interface Recording {
  bicep: string;
  /** Tells when the case's files have changed since. */
  sources: string;
  template: RecordedAnswer;
  /** With `using none`, as the controller compiles it. */
  parametersAlone: RecordedAnswer;
  parametersWithTemplate: RecordedAnswer;
  /** What Azure's own evaluator makes of it. What only a deployment can tell stays an expression. */
  snapshot: JsonObject;
}

export function caseNames(): string[] {
  return readdirSync(join(RECORDED, 'cases')).sort();
}

/** `main.bicep`, `main.bicepparam` and what they reach, by path. */
export function caseFiles(name: string): Record<string, string> {
  const folder = join(RECORDED, 'cases', name);
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name !== RECORDING_FILE)
    .map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(paths.sort().map((path) => [relative(folder, path), readFileSync(path, 'utf8')]));
}

export function hashSources(files: Record<string, string>): string {
  return hash('sha256', JSON.stringify(files));
}

export function recordingOf(name: string): Recording {
  return parseJson(
    readFileSync(join(RECORDED, 'cases', name, RECORDING_FILE), 'utf8'),
  ) as unknown as Recording;
}

export function recordedRows(table: 'functions' | 'validation'): JsonObject[] {
  const lines = readFileSync(join(RECORDED, `${table}.jsonl`), 'utf8')
    .trim()
    .split('\n');
  return lines.map((line) => parseExactJson(line) as JsonObject);
}
