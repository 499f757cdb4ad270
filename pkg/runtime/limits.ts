import { type Failure, stalled } from './failure.ts';

const MIB = 1024 * 1024;

/** What one release may ask of the process. docs/controller.md lists them. */
export const LIMITS = {
  artifactBytes: 256 * MIB,
  unpackedBytes: 1024 * MIB,
  artifactFiles: 200_000,
  /** For a file that a template or parameter file reaches. */
  fileBytes: 16 * MIB,
  compileMs: 60_000,
  /** Radius's engine has the same limit. */
  loopItems: 800,
  resources: 5000,
};

export type Limits = typeof LIMITS;

export function limitExceeded(what: string, limit: string, remedy: string): Failure {
  return stalled('LimitExceeded', `${what} exceeds the limit of ${limit}: ${remedy}`);
}

export function formatBytes(bytes: number): string {
  return bytes >= MIB ? `${Math.round(bytes / MIB)} MiB` : `${bytes} bytes`;
}
