import type { Failure } from '../../base/failure.ts';

/** Lets a run find out that its inputs are no longer the newest. */
export interface InputWatch {
  /** Throws `Superseded` if the spec, a source, a value or the deletion state has changed since the run began. */
  check(): void;
  /** Aborts soon after such a change. It ends waits, and never a request that changes something. */
  signal: AbortSignal;
}

/** Ends a run whose inputs have changed. It is no failure: the next run decides what to do. */
export class Superseded extends Error {}

/** Which actions of a plan may happen now. Nothing is written or deleted without one. */
export interface Permit {
  /** A file that Radius's engine deploys goes by its path. */
  allows(kind: 'write' | 'delete', id: string): boolean;
  /** Why it leaves out a delete, if it can tell. */
  refusal?: Failure;
  inputWatch: InputWatch;
}
