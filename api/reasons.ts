export { RETRIED_REASONS, STALLED_REASONS } from '../pkg/base/failure.ts';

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
  HandedOff: 'HandedOff',
  LabelsIgnored: 'LabelsIgnored',
} as const;
