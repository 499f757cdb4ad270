import { meaningOf } from '../../api/reasons.ts';
import type { RadiusRelease } from '../../api/release.ts';
import { findCondition } from '../../pkg/runtime/conditions.ts';

/** The rules that Flux's own controllers keep, and that kstatus relies on, which a status breaks. */
export function brokenInvariants({ metadata, status }: RadiusRelease): string[] {
  const conditions = status?.conditions ?? [];
  const observed = status?.observedGeneration;
  if (conditions.length === 0)
    return observed === -1 ? [] : ['a release with no conditions has observedGeneration -1'];

  const [ready, reconciling, stalled] = ['Ready', 'Reconciling', 'Stalled'].map((type) =>
    findCondition(conditions, type),
  );
  const written = ready?.observedGeneration ?? 0;
  const isReady = ready?.status === 'True';
  const stalls = meaningOf(ready?.reason)?.stalls;

  const invariants: Record<string, boolean> = {
    'Ready is present': ready !== undefined,
    'each type is present once': new Set(conditions.map(({ type }) => type)).size === conditions.length,
    'each condition has a reason and a message': conditions.every(
      ({ reason, message }) => /^[A-Z]\w+$/.test(reason) && message !== '',
    ),
    'Reconciling and Stalled are present only while True': [reconciling, stalled].every(
      (each) => (each?.status ?? 'True') === 'True',
    ),
    'Reconciling and Stalled exclude each other': !(reconciling && stalled),
    'Ready=True excludes Reconciling and Stalled': !(isReady && (reconciling ?? stalled)),
    'Ready=True means Healthy=True':
      !isReady || (findCondition(conditions, 'Healthy')?.status ?? 'True') === 'True',
    'what is not Ready is Reconciling or Stalled': isReady || (reconciling ?? stalled) !== undefined,
    'Stalled means Ready=False, with its reason and message':
      !stalled ||
      (ready?.status === 'False' && ready.reason === stalled.reason && ready.message === stalled.message),
    'Stalled has a reason that only a change of input can help': !stalled || stalls === true,
    'Ready=False with Reconciling is a retry':
      !(reconciling && ready?.status === 'False') ||
      (reconciling.reason === 'ProgressingWithRetry' && stalls === false),
    'Ready=Unknown is Progressing': ready?.status !== 'Unknown' || reconciling?.reason === 'Progressing',
    'all conditions are of one generation': conditions.every(
      ({ observedGeneration }) => observedGeneration === written,
    ),
    'no generation is observed before it exists':
      observed !== undefined && observed <= written && written <= (metadata.generation ?? 0),
    'Ready=True and Stalled come with their generation observed':
      !(isReady || stalled) || observed === written,
    'Ready=True means that the attempted revision is applied':
      !isReady || status?.lastAppliedRevision === status?.lastAttemptedRevision,
  };
  return Object.keys(invariants).filter((name) => !invariants[name]);
}
