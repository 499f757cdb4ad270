import type { Agent, IncomingMessage } from 'node:http';
import type { RequestOptions } from 'node:https';
import { KubeConfig } from '@kubernetes/client-node';
import { type HttpRequest, keepAliveAgent, sendRequest, type Transport } from '../http/transport.ts';

export interface ConnectionOptions {
  /** Default: $KUBECONFIG, then ~/.kube/config, then the pod's service account. */
  kubeconfig?: string;
  context?: string;
  /** The kubeconfig itself, in place of a file. */
  text?: string;
}

/**
 * An authenticated transport to an API server. The library reads the kubeconfig and supplies
 * credentials; requests share one pool, where the library would open a connection for each.
 */
export class KubeConnection implements Transport {
  readonly #config = new KubeConfig();
  readonly #server: URL;
  #agent: Agent | undefined;

  constructor({ kubeconfig, context, text }: ConnectionOptions = {}) {
    if (text !== undefined) this.#config.loadFromString(text);
    else if (kubeconfig === undefined) this.#config.loadFromDefault();
    else this.#config.loadFromFile(kubeconfig);
    if (context !== undefined) this.#config.setCurrentContext(context);

    const cluster = this.#config.getCurrentCluster();
    // With no configuration at all, the library makes up this context.
    if (cluster === null || this.#config.getCurrentContext() === 'loaded-context') {
      throw new Error(
        context === undefined
          ? 'no Kubernetes cluster is configured: set KUBECONFIG or pass --kubeconfig'
          : `the kubeconfig has no context "${context}"`,
      );
    }
    this.#server = new URL(cluster.server);
    if (cluster.proxyUrl === undefined) this.#agent = keepAliveAgent(this.#server);
  }

  /** The name of the context in use. */
  get context(): string {
    return this.#config.getCurrentContext();
  }

  /** The namespace of the current context, if it names one. */
  get namespace(): string | undefined {
    return this.#config.getContextObject(this.#config.getCurrentContext())?.namespace;
  }

  async send(request: HttpRequest): Promise<IncomingMessage> {
    // Asked each time, so that a rotated token or certificate is used at once.
    const options: RequestOptions = {};
    await this.#config.applyToHTTPSOptions(options);
    this.#agent ??= options.agent as Agent;
    return sendRequest(this.#server, { ...options, agent: this.#agent }, request);
  }

  close(): void {
    this.#agent?.destroy();
  }
}
