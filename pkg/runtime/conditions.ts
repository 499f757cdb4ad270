export interface Condition {
  type: string;
  status: 'True' | 'False' | 'Unknown';
  reason: string;
  message: string;
  observedGeneration?: number;
  lastTransitionTime: string;
}

export type ConditionState = Pick<Condition, 'type' | 'status' | 'reason' | 'message'>;

const MAX_MESSAGE_LENGTH = 8000;

export function findCondition(conditions: Condition[] | undefined, type: string): Condition | undefined {
  return conditions?.find((condition) => condition.type === type);
}

/** Exactly the wanted conditions. One whose status stays keeps the time of its last transition. */
export function nextConditions(
  previous: Condition[] | undefined,
  wanted: ConditionState[],
  observedGeneration: number,
  now: string,
): Condition[] {
  return wanted.map((state) => {
    const before = findCondition(previous, state.type);
    return {
      ...state,
      message: shorten(state.message, MAX_MESSAGE_LENGTH),
      observedGeneration,
      lastTransitionTime: before?.status === state.status ? before.lastTransitionTime : now,
    };
  });
}

export function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).toWellFormed()}…`;
}
