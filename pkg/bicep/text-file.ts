import { type Failure, stalled } from '../base/failure.ts';
import { describePlace, type Place } from '../base/source/tree.ts';
import { describeOffset } from './text.ts';

/** A text file in a source. */
export interface TextFile extends Place {
  text: string;
  /** For a file that was made up: what a message points to instead of its lines. */
  standsFor?: () => string;
}

/** `file:line:column` */
export function locate(file: TextFile, offset: number): string {
  return file.standsFor?.() ?? `${describePlace(file)}:${describeOffset(file.text, offset)}`;
}

export function buildFailed(file: TextFile, offset: number, message: string): Failure {
  return stalled('BuildFailed', `${locate(file, offset)}: ${message}`);
}
