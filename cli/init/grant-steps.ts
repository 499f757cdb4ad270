import { DEFAULT_NAMESPACE } from '../../api/names.ts';
import type { Permission } from '../../pkg/kube/access-review.ts';
import { grantCommands } from '../../release/grant.ts';
import { DEFAULT_ACCOUNT } from '../../release/trust.ts';
import type { Step } from './scaffold.ts';

/** `init` needs no cluster, so it knows only the one namespace that is trusted wherever the controller runs. */
export function grantSteps(namespace: string, permissions: Permission[]): Step[] {
  if (namespace === DEFAULT_NAMESPACE) return [];
  return [
    {
      purpose: `Unless the controller trusts the namespace ${namespace}, have an administrator grant its rights:`,
      commands: grantCommands({ namespace, name: DEFAULT_ACCOUNT }, permissions),
    },
  ];
}
