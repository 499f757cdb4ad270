import type { RadiusPolicy } from '../../api/policy.ts';
import { ConditionType } from '../../api/reasons.ts';
import { findCondition } from '../../pkg/runtime/conditions.ts';
import type { View } from '../listing.ts';

interface PolicySummary {
  name: string;
  selectedReleases?: number;
  violatingReleases?: number;
  ready: string;
  reason: string;
  message: string;
}

export const POLICY_VIEW: View<RadiusPolicy, PolicySummary> = {
  summarise({ metadata, status }) {
    const ready = findCondition(status?.conditions, ConditionType.Ready);
    return {
      name: metadata.name,
      selectedReleases: status?.selectedReleases,
      violatingReleases: status?.violatingReleases,
      ready: ready?.status ?? 'False',
      reason: ready?.reason ?? '',
      message: ready?.message ?? 'waiting to be reconciled',
    };
  },
  columns: {
    NAME: ({ name }) => name,
    SELECTED: ({ selectedReleases }) => String(selectedReleases ?? ''),
    VIOLATING: ({ violatingReleases }) => String(violatingReleases ?? ''),
    READY: ({ ready }) => ready,
    MESSAGE: ({ message }) => message,
  },
};
