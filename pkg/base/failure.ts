import { errorMessage } from './thrown.ts';

/** Only a change of input can help. The table in api/reasons.ts says what else each reason means. */
export type StalledReason =
  | 'AccessDenied'
  | 'AmbiguousTemplate'
  | 'BuildFailed'
  | 'DuplicateResource'
  | 'InvalidCELExpression'
  | 'InvalidParameters'
  | 'LimitExceeded'
  | 'PathNotFound'
  | 'PolicyViolation'
  | 'ReplacementRequired'
  | 'RetriesExceeded'
  | 'RevisionSuperseded'
  | 'TemplateNotFound'
  | 'VersionNotFound';

/** Time can help. */
export type RetriedReason =
  | 'ApprovalRequired'
  | 'ArtifactFailed'
  | 'CompilerUnavailable'
  | 'DependencyNotReady'
  | 'DeploymentFailed'
  | 'Frozen'
  | 'HealthCheckFailed'
  | 'InvalidCredentials'
  | 'OperationInProgress'
  | 'OwnershipConflict'
  | 'PruneFailed'
  | 'PruneHeld'
  | 'RadiusUnavailable'
  | 'ReconciliationFailed'
  | 'RegistryUnavailable';

/** `waiting`: something else has to happen first. `failed`: an attempt went wrong. */
export type FailureKind = 'stalled' | 'failed' | 'waiting';

/** What a stage throws. Its message says what failed, where, and what to do. */
export class Failure extends Error {
  readonly kind: FailureKind;
  readonly reason: StalledReason | RetriedReason;
  /** Present if it usually passes by itself. It is reported only once it has lasted this long. */
  readonly patienceMs: number | undefined;

  constructor(
    kind: FailureKind,
    reason: StalledReason | RetriedReason,
    message: string,
    patienceMs?: number,
  ) {
    super(message);
    this.kind = kind;
    this.reason = reason;
    this.patienceMs = patienceMs;
  }
}

export function stalled(reason: StalledReason, message: string): Failure {
  return new Failure('stalled', reason, message);
}

export function failed(reason: RetriedReason, message: string): Failure {
  return new Failure('failed', reason, message);
}

export function waiting(reason: RetriedReason, message: string): Failure {
  return new Failure('waiting', reason, message);
}

export function briefly({ kind, reason, message }: Failure, patienceMs: number): Failure {
  return new Failure(kind, reason, message, patienceMs);
}

/** Anything unforeseen is retried. */
export function asFailure(thrown: unknown, reason: RetriedReason = 'ReconciliationFailed'): Failure {
  return thrown instanceof Failure ? thrown : failed(reason, errorMessage(thrown));
}

const SEVERITY: FailureKind[] = ['stalled', 'failed', 'waiting'];

/** The gravest first, otherwise in the order given. A wait for a dependency goes last, since another failure is often its cause. */
export function bySeverity(failures: Failure[]): Failure[] {
  const rank = ({ kind, reason }: Failure): number =>
    reason === 'DependencyNotReady' && kind === 'waiting' ? SEVERITY.length : SEVERITY.indexOf(kind);
  return failures.toSorted((a, b) => rank(a) - rank(b));
}
