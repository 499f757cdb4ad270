// Radius has no admission of its own, so each resource is shown to these rules before it is written.
import type { Value } from '../../arm/value.ts';

/** As much as is known of which resource a step declares. A module that cannot be read has not even a type. */
export interface Subject {
  id?: string;
  type?: string;
  name?: string;
}

export interface Candidate extends Subject {
  /** `file:line:column` */
  at: string;
  resource: Value;
  /** Null for one that does not exist. */
  oldResource: () => Promise<Value>;
  /** Radius's engine writes it, so what is unknown now will not be shown again before the write. */
  isDelegated: boolean;
  /** A resource that needs no write is judged too, so that a new rule finds what breaks it. */
  isDue: boolean;
}

export interface Admission {
  /** Whether any rule may be about it. */
  covers(subject: Subject): boolean;
  /** Throws a `Failure` if it may not be written. */
  judge(candidate: Candidate): Promise<void>;
}
