import { digString, type Json, stringifyJson } from '../base/json/json.ts';
import { stalled, waiting } from '../base/failure.ts';
import { errorMessage } from '../base/thrown.ts';
import { userOf } from './access-review.ts';
import { hasStatus, type KubeClient } from './client.ts';
import { objectKey, type ObjectName } from './objects.ts';

/** The shortest that Kubernetes allows. */
const LIFETIME_SECONDS = 600;
const RENEWAL_MS = LIFETIME_SECONDS * 800;

export interface TokenRequest {
  namespace: string;
  /** The service account whose token it is. */
  subject: string;
  /** The service account that asks for it. */
  requester: string;
  audiences: string[];
}

/**
 * A short-lived token of a service account. It is always asked for as the requester and never with the client's own
 * rights, so the API server refuses any token that the requester could not have made by itself.
 */
export class AccountToken {
  readonly #kube: KubeClient;
  readonly #request: TokenRequest;
  #current: { token: string; renewAt: number } | undefined;

  constructor(kube: KubeClient, request: TokenRequest) {
    this.#kube = kube.actingAs(userOf({ namespace: request.namespace, name: request.requester }), '');
    this.#request = request;
  }

  async get(signal: AbortSignal): Promise<string> {
    if (this.#current === undefined || Date.now() >= this.#current.renewAt)
      this.#current = { renewAt: Date.now() + RENEWAL_MS, token: await this.#create(signal) };
    return this.#current.token;
  }

  async #create(signal: AbortSignal): Promise<string> {
    const { namespace, subject, audiences } = this.#request;
    const spec = { audiences, expirationSeconds: LIFETIME_SECONDS };
    const account: ObjectName = { namespace, name: subject };
    try {
      const answer = await this.#kube.request<Json>({
        method: 'POST',
        path: `/api/v1/namespaces/${encodeURIComponent(namespace)}/serviceaccounts/${encodeURIComponent(subject)}/token`,
        headers: { 'content-type': 'application/json' },
        body: stringifyJson({ apiVersion: 'authentication.k8s.io/v1', kind: 'TokenRequest', spec }),
        signal,
      });
      return digString(answer, 'status', 'token') ?? '';
    } catch (error) {
      if (hasStatus(error, 404))
        throw waiting(
          'DependencyNotReady',
          `the service account ${objectKey(account)} does not exist: create it`,
        );
      if (hasStatus(error, 403) && errorMessage(error).includes('"serviceaccounts/token"'))
        throw stalled('AccessDenied', denial(this.#request));
      throw error;
    }
  }
}

/** The names are valid names of Kubernetes, so the command needs no quoting. */
function denial({ namespace, subject, requester }: TokenRequest): string {
  const role = `${requester}-creates-token-of-${subject}`;
  const commands = [
    `kubectl create role ${role} -n ${namespace} --verb create --resource serviceaccounts/token --resource-name ${subject}`,
    `kubectl create rolebinding ${role} -n ${namespace} --role ${role} --serviceaccount ${namespace}:${requester}`,
  ];
  return `the service account ${namespace}/${requester} may not create a token of ${namespace}/${subject}: whoever writes the kubeConfig's ConfigMap can get that token, and if that is right, grant it with \`${commands.join(' && ')}\``;
}
