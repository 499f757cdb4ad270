import { formatDuration } from './duration.ts';
import { type Failure, stalled } from './failure.ts';

export const MIB = 1024 * 1024;

/** What one release may ask of the process, unless a flag says otherwise. docs/limits.md lists them. */
export const LIMITS = {
  artifactBytes: 256 * MIB,
  unpackedBytes: 1024 * MIB,
  artifactFiles: 200_000,
  /** For a file that a template or parameter file reaches. */
  fileBytes: 16 * MIB,
  /** Of brackets in a file, and of a value. */
  nesting: 256,
  moduleDepth: 32,
  /** Radius's engine has the same limit. */
  loopItems: 800,
  resources: 5000,
  /** ARM allows as much for a whole template, once it is evaluated. */
  valueBytes: 4 * MIB,
  /** Of CPU time, for one file. Nothing else runs meanwhile. */
  evaluationMs: 5000,
  evaluationBytes: 64 * MIB,
  compileMs: 60_000,
  /** With this process beside it, a Bicep that fills its heap stays within 512 MiB. */
  compileBytes: 192 * MIB,
};

export type Limits = typeof LIMITS;
export type LimitName = keyof Limits;

export const LIMIT_FLAGS: Record<LimitName, { flag: string; unit: string }> = {
  artifactBytes: { flag: '--max-artifact-size', unit: 'bytes' },
  unpackedBytes: { flag: '--max-unpacked-size', unit: 'bytes' },
  artifactFiles: { flag: '--max-artifact-files', unit: 'files' },
  fileBytes: { flag: '--max-file-size', unit: 'bytes' },
  nesting: { flag: '--max-nesting', unit: 'levels' },
  moduleDepth: { flag: '--max-module-depth', unit: 'levels' },
  loopItems: { flag: '--max-loop-items', unit: 'items' },
  resources: { flag: '--max-resources', unit: 'resources' },
  valueBytes: { flag: '--max-value-size', unit: 'bytes' },
  evaluationMs: { flag: '--max-evaluation-time', unit: 'ms' },
  evaluationBytes: { flag: '--max-evaluation-memory', unit: 'bytes' },
  compileMs: { flag: '--max-compile-time', unit: 'ms' },
  compileBytes: { flag: '--max-compile-memory', unit: 'bytes' },
};

export function limitExceeded(what: string, limits: Limits, name: LimitName, remedy: string): Failure {
  return stalled('LimitExceeded', `${what} ${exceeds(limits, name, remedy)}`);
}

/** The rest of a sentence that says which limit something is past, and what to do. */
export function exceeds(limits: Limits, name: LimitName, remedy: string): string {
  const flag = LIMIT_FLAGS[name].flag;
  return `exceeds the limit of ${formatLimit(name, limits[name])}: ${remedy}, or raise the controller's ${flag}`;
}

export function formatLimit(name: LimitName, value: number): string {
  const { unit } = LIMIT_FLAGS[name];
  if (unit === 'ms') return formatDuration(value);
  return unit === 'bytes' ? formatBytes(value) : `${value} ${unit}`;
}

export function formatBytes(bytes: number): string {
  return bytes >= MIB ? `${Math.round(bytes / MIB)} MiB` : `${bytes} bytes`;
}
