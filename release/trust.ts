// Whose rights a release or a credential has.
import { DEFAULT_NAMESPACE } from '../api/names.ts';
import type { Targeting } from '../api/target.ts';
import { isDnsLabel, type ObjectName } from '../pkg/kube/objects.ts';

const EVERY_NAMESPACE = '*';

/** Kubernetes makes this account in every namespace, and grants it nothing. */
export const DEFAULT_ACCOUNT = 'default';

/** The controller's flags of these names. */
export interface Trust {
  trustedNamespaces: string[];
  defaultServiceAccount?: string;
}

/** Under it, only an object that names an account is limited. */
export const FULL_TRUST: Trust = { trustedNamespaces: [EVERY_NAMESPACE] };

/** Fills in the default for a controller that runs in `namespace`. */
export function trustOf(flags: Partial<Trust>, namespace: string): Trust {
  const { trustedNamespaces = [DEFAULT_NAMESPACE, namespace], defaultServiceAccount } = flags;
  return { trustedNamespaces, defaultServiceAccount };
}

/** Reads the value of `--trusted-namespaces`. An empty one trusts no namespace. */
export function parseTrustedNamespaces(text: string): string[] {
  const names = text.split(',').flatMap((name) => name.trim() || []);
  const wrong = names.find((name) => name !== EVERY_NAMESPACE && !isDnsLabel(name));
  if (wrong === undefined) return names;
  throw new Error(`${JSON.stringify(wrong)} cannot be a namespace: give names separated by commas, or *`);
}

export function isTrusted({ metadata }: Targeting, { trustedNamespaces }: Trust): boolean {
  return trustedNamespaces.includes(EVERY_NAMESPACE) || trustedNamespaces.includes(metadata.namespace);
}

/** Undefined for an object that has the controller's own rights. */
export function accountOf(object: Targeting, trust: Trust): Required<ObjectName> | undefined {
  const { metadata, spec } = object;
  const name = spec.serviceAccountName ?? trust.defaultServiceAccount;
  if (name) return { namespace: metadata.namespace, name };
  return isTrusted(object, trust) ? undefined : { namespace: metadata.namespace, name: DEFAULT_ACCOUNT };
}
