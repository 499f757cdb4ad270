import { type Permission, refusedPermission, userOf } from '../kube/access-review.ts';
import { hasStatus, type KubeClient } from '../kube/client.ts';
import { type ObjectName, objectKey, type ResourceKind } from '../kube/objects.ts';
import { stalled } from '../base/failure.ts';
import { errorMessage } from '../base/thrown.ts';
import { FIELD_MANAGER } from './record.ts';

const SERVICE_ACCOUNT: ResourceKind = { apiVersion: 'v1', kind: 'ServiceAccount', plural: 'serviceaccounts' };

/** What the controller may read or write for its own work. A template must not borrow those rights. */
const CONTROLLER_TYPES =
  /^(core\/(Secret|ConfigMap|Event|ServiceAccount)|apps\/(Deployment|StatefulSet|DaemonSet)|(coordination\.k8s\.io|radius\.contrib\.fluxcd\.io)\/.*)$/i;

export class MissingAccountError extends Error {}

export async function accountExists(
  kube: KubeClient,
  name: ObjectName,
  signal: AbortSignal,
): Promise<boolean> {
  return (await kube.get(SERVICE_ACCOUNT, name, signal)) !== undefined;
}

export interface AccountOptions {
  /** Undefined where Radius is behind a URL, and no cluster is known. */
  kube: KubeClient | undefined;
  name: Required<ObjectName> | undefined;
  /** The client has the rights of the release's own kubeconfig, not the controller's. */
  isRemote: boolean;
  /** Words how to grant these, to follow the account's name in a denial. */
  howToGrant?: (account: Required<ObjectName>, permissions: Permission[]) => string;
}

/** Whom a release's objects are read and written as, for one reconcile: a service account, or the client itself. */
export class Account {
  readonly #options: AccountOptions;
  #exists: Promise<boolean> | undefined;

  constructor(options: AccountOptions) {
    this.#options = options;
  }

  /** Runs requests for an object whose type is `group/Kind`. */
  async act<T>(type: string, signal: AbortSignal, requests: (kube: KubeClient) => Promise<T>): Promise<T> {
    const { kube, name, isRemote, howToGrant } = this.#options;
    if (kube === undefined)
      throw stalled(
        'AccessDenied',
        `${type} needs a cluster, and radius.url names none: use a release with kubeConfig`,
      );
    if (name === undefined && !isRemote && CONTROLLER_TYPES.test(type))
      throw stalled(
        'AccessDenied',
        `a template cannot use the controller's own rights on ${type}: set serviceAccountName`,
      );
    // Kubernetes would impersonate an account that does not exist, with whatever bindings it left behind.
    if (name && !(await (this.#exists ??= accountExists(kube, name, signal))))
      throw new MissingAccountError(`the service account ${objectKey(name)} does not exist`);

    try {
      return await requests(kube.actingAs(name && userOf(name), FIELD_MANAGER));
    } catch (error) {
      // Quotas and admission policies answer 403 too.
      if (!hasStatus(error, 403) || !/ cannot (?!impersonate)\w+ resource /.test(errorMessage(error)))
        throw error;
      const refused = refusedPermission(errorMessage(error));
      const how = name && refused && howToGrant?.(name, [refused]);
      const remedy = name
        ? `grant that to the service account ${objectKey(name)}${how ?? ''}`
        : 'set serviceAccountName';
      throw stalled('AccessDenied', `${errorMessage(error)}: ${remedy}`);
    }
  }
}
