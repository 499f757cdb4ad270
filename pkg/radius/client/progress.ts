// How the end of an operation is learnt.
import type { LiveResource } from '../api.ts';
import { isFailedState, isFinalState, provisioningState } from '../polling.ts';

export interface Progress {
  status: string;
  error?: string;
  /** The resource, if that is where the status was read. */
  live?: LiveResource;
}

export type ProgressCheck = (isYoung: boolean) => Promise<Progress>;

interface ProgressSources {
  operation: () => Promise<Progress>;
  resource: () => Promise<LiveResource | undefined>;
  /** The resource's state is that of the operation, until the next one begins. */
  showsProgress: boolean;
}

const POLLS_PER_LOOK_AT_RESOURCE = 4;

export function progressCheck({ operation, resource, showsProgress }: ProgressSources): ProgressCheck {
  // The resource shows the end sooner than the operation does, and that read is needed anyway.
  const whileYoung = async (): Promise<Progress> => {
    const live = showsProgress ? await resource() : undefined;
    const status = provisioningState(live?.record);
    // Only the operation says why it failed.
    return status === undefined || isFailedState(status) ? operation() : { status, live };
  };

  // Between rare polls another write could hide a failure, so the resource only tells of an unlock.
  let polls = 0;
  const whenOld = async (): Promise<Progress> => {
    const live = ++polls % POLLS_PER_LOOK_AT_RESOURCE === 0 ? await resource() : undefined;
    const progress = await operation();
    // This is no `RadiusError`, since it says nothing about the request.
    if (isFailedState(provisioningState(live?.record)) && !isFinalState(progress.status))
      throw new Error('Radius lost the operation, and it was marked as failed');
    return progress;
  };
  return (isYoung) => (isYoung ? whileYoung() : whenOld());
}
