import { Reason } from '../../api/reasons.ts';
import { type RadiusRelease, readyCondition } from '../../api/release.ts';
import type { ReleaseStatus } from '../../api/release-status.ts';
import type { Change } from '../../pkg/plan/context.ts';
import { shortId } from '../../pkg/radius/ids.ts';
import type { ObjectEvent } from '../../pkg/runtime/event-recorder.ts';
import { byGravity } from '../../pkg/runtime/failure.ts';
import { allFailures, type Outcome } from './outcome.ts';
import { hasNewInput } from './report.ts';

const MAX_LINES = 50;

/** These pass by themselves, so they are no cause for alarm. */
const ORDINARY_WAITS = new Set(['ArtifactFailed', 'DependencyNotReady']);

/** What a run tells people. A run that finds nothing new says nothing. */
export function eventsOf(before: RadiusRelease, outcome: Outcome, status: ReleaseStatus): ObjectEvent[] {
  const events: ObjectEvent[] = [];
  const known = new Set(warningsOf(before.status));
  const warnings = warningsOf(status).filter((warning) => !known.has(warning));
  if (warnings.length > 0)
    events.push({ type: 'Warning', reason: Reason.BuildWarning, message: listing([...new Set(warnings)]) });
  events.push(...changeEvents(outcome.changes));

  const [previous, ready] = [readyCondition(before), readyCondition({ ...before, status })];
  const [gravest] = byGravity(allFailures(outcome));
  const isNews =
    hasNewInput(before, outcome) ||
    previous?.reason !== ready?.reason ||
    previous?.message !== ready?.message;
  if (ready && (isNews || gravest?.kind === 'failed')) {
    const isCalm =
      gravest === undefined || (gravest.kind === 'waiting' && ORDINARY_WAITS.has(gravest.reason));
    events.push({ type: isCalm ? 'Normal' : 'Warning', reason: ready.reason, message: ready.message });
  }
  return events;
}

export function changeEvents(changes: Change[]): ObjectEvent[] {
  if (changes.length === 0) return [];
  const lines = changes.map(
    ({ id, action, cause }) => `${shortId(id)} ${action}${cause === undefined ? '' : `: ${cause}`}`,
  );
  const leftBehind = changes.some(({ isUnwanted }) => isUnwanted);
  return [{ type: leftBehind ? 'Warning' : 'Normal', reason: Reason.Progressing, message: listing(lines) }];
}

function warningsOf(status: ReleaseStatus | undefined): string[] {
  return [
    ...(status?.warnings ?? []),
    ...(status?.deployments ?? []).flatMap(({ warnings = [] }) => warnings),
  ];
}

function listing(lines: string[]): string {
  const more = lines.length > MAX_LINES ? [`and ${lines.length - MAX_LINES} more`] : [];
  return [...lines.slice(0, MAX_LINES), ...more].join('\n');
}
