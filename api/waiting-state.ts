import { meaningOf } from './reasons.ts';

/**
 * The health that Argo CD shows at first for a release that is not Ready for this reason. There is none for a failure,
 * or for a wait that raises an alert, since those are Degraded at once.
 */
export function waitingState(reason: string): 'Progressing' | 'Suspended' | undefined {
  const meaning = meaningOf(reason);
  if (!meaning?.waits || meaning.alerts) return undefined;
  return meaning.waits === 'for its surroundings' ? 'Progressing' : 'Suspended';
}
