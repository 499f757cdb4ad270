import type { RetriedReason, StalledReason } from '../pkg/base/failure.ts';

export const ConditionType = {
  Ready: 'Ready',
  Reconciling: 'Reconciling',
  Stalled: 'Stalled',
  Healthy: 'Healthy',
  Drifted: 'Drifted',
} as const;

/** The reasons of conditions and events that are not failures. */
export const Reason = {
  Progressing: 'Progressing',
  ProgressingWithRetry: 'ProgressingWithRetry',
  ReconciliationSucceeded: 'ReconciliationSucceeded',
  Succeeded: 'Succeeded',
  DriftDetected: 'DriftDetected',
  BuildWarning: 'BuildWarning',
  FreezeOverridden: 'FreezeOverridden',
  HandedOff: 'HandedOff',
  InvalidPolicy: 'InvalidPolicy',
  LabelsIgnored: 'LabelsIgnored',
} as const;

/** What a reason for `Ready=False` means, to the controller and to all who watch it. */
export interface Meaning {
  /** Only a change of input can help. */
  stalls: boolean;
  /** The commit has not failed, so Argo CD and a bundle show progress, or a pause where a person has to act. */
  waits: false | 'for a person' | 'for its surroundings';
  /** It is the commit's fault, so it uses up one of `remediation.retries`. */
  countsAsRetry: boolean;
  /** Its event is a warning, and an error to Flux's alerts, even if the release is only waiting. */
  alerts: boolean;
  /** When the release runs again without a change of input. Asking whether something has arrived is cheap, so it is done often. */
  retry: 'at the interval' | 'often' | 'with back-off';
  /** A change in any other release may end it. */
  followsOtherReleases: boolean;
}

const FAILS = {
  stalls: false,
  waits: false,
  countsAsRetry: false,
  alerts: true,
  retry: 'with back-off',
  followsOtherReleases: false,
} as const;
const STALLS = { ...FAILS, stalls: true, retry: 'at the interval' } as const;
const WAITS = { ...FAILS, waits: 'for its surroundings', alerts: false, retry: 'often' } as const;

/** `make generate` writes the part that Argo CD needs into deploy/argocd/health.lua. */
export const FAILURE_REASONS = {
  // A permission is an input too, but no watch tells of it.
  AccessDenied: { ...STALLS, retry: 'often' },
  AmbiguousTemplate: STALLS,
  BuildFailed: STALLS,
  DuplicateResource: STALLS,
  InvalidCELExpression: STALLS,
  InvalidParameters: STALLS,
  LimitExceeded: STALLS,
  PathNotFound: STALLS,
  PolicyViolation: STALLS,
  ReplacementRequired: STALLS,
  RetriesExceeded: STALLS,
  // The input that helps is the next revision, which a Kustomization applies as soon as it sees the stall.
  RevisionSuperseded: { ...STALLS, waits: 'for its surroundings', alerts: false, retry: 'often' },
  TemplateNotFound: STALLS,
  VersionNotFound: STALLS,

  // An approval is a change of the spec, so asking again would only repeat the plan.
  ApprovalRequired: { ...WAITS, waits: 'for a person', retry: 'at the interval' },
  ArtifactFailed: { ...WAITS, retry: 'with back-off' },
  DependencyNotReady: { ...WAITS, followsOtherReleases: true },
  // The release also runs at the thaw.
  Frozen: { ...WAITS, waits: 'for a person', retry: 'at the interval' },
  OperationInProgress: WAITS,
  PruneHeld: { ...WAITS, alerts: true, followsOtherReleases: true },
  RadiusUnavailable: { ...WAITS, alerts: true },

  CompilerUnavailable: FAILS,
  DeploymentFailed: { ...FAILS, countsAsRetry: true },
  HealthCheckFailed: { ...FAILS, countsAsRetry: true },
  InvalidCredentials: FAILS,
  OwnershipConflict: { ...FAILS, retry: 'often', followsOtherReleases: true },
  PruneFailed: FAILS,
  ReconciliationFailed: FAILS,
  RegistryUnavailable: FAILS,
} satisfies Record<StalledReason, Meaning & { stalls: true }> &
  Record<RetriedReason, Meaning & { stalls: false }>;

/** For the reason of a stored condition, which may be no failure at all. */
export function meaningOf(reason: string | undefined): Meaning | undefined {
  return new Map<string | undefined, Meaning>(Object.entries(FAILURE_REASONS)).get(reason);
}
