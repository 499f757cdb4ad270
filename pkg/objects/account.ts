import { hasStatus, type KubeClient } from '../kube/client.ts';
import { type ObjectName, objectKey, type ResourceKind } from '../kube/objects.ts';
import { errorMessage } from '../runtime/thrown.ts';
import { FIELD_MANAGER } from './record.ts';

const SERVICE_ACCOUNT: ResourceKind = { apiVersion: 'v1', kind: 'ServiceAccount', plural: 'serviceaccounts' };

/** What the controller may write for its own work. A template must not borrow those rights. */
const CONTROLLER_TYPES =
  /^(core\/(Secret|ConfigMap|Event)|apps\/(Deployment|StatefulSet|DaemonSet)|radius\.contrib\.fluxcd\.io\/.*)$/i;

export class MissingAccountError extends Error {}

/** Whom a release's objects are read and written as, for one reconcile: a service account, or the controller. */
export class Account {
  readonly #kube: KubeClient;
  readonly #name: Required<ObjectName> | undefined;
  #exists: Promise<boolean> | undefined;

  constructor(kube: KubeClient, name: Required<ObjectName> | undefined) {
    this.#kube = kube;
    this.#name = name;
  }

  /** Runs requests for an object whose type is `group/Kind`. */
  async act<T>(type: string, signal: AbortSignal, requests: (kube: KubeClient) => Promise<T>): Promise<T> {
    const name = this.#name;
    if (name === undefined && CONTROLLER_TYPES.test(type))
      throw new Error(`a template cannot use the controller's own rights on ${type}: set serviceAccountName`);
    // Kubernetes would impersonate an account that does not exist, with whatever bindings it left behind.
    if (name && !(await (this.#exists ??= this.#find(name, signal))))
      throw new MissingAccountError(`the service account ${objectKey(name)} does not exist`);

    const user = name && `system:serviceaccount:${name.namespace}:${name.name}`;
    try {
      return await requests(this.#kube.actingAs(user, FIELD_MANAGER));
    } catch (error) {
      // Quotas and admission policies answer 403 too.
      if (!hasStatus(error, 403) || !/ cannot (?!impersonate)\w+ resource /.test(errorMessage(error)))
        throw error;
      const remedy = name ? `grant that to the service account ${objectKey(name)}` : 'set serviceAccountName';
      throw new Error(`${errorMessage(error)}: ${remedy}`, { cause: error });
    }
  }

  async #find(name: ObjectName, signal: AbortSignal): Promise<boolean> {
    return (await this.#kube.get(SERVICE_ACCOUNT, name, signal)) !== undefined;
  }
}
