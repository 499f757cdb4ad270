import { existsSync, readFileSync } from 'node:fs';
import type { Agent, IncomingMessage } from 'node:http';
import type { RequestOptions } from 'node:https';
import { getCACertificates, setDefaultCACertificates } from 'node:tls';
import { KubeConfig } from '@kubernetes/client-node';
import { digString, isJsonObject, type JsonObject } from '../base/json/json.ts';
import { errorCode } from '../base/thrown.ts';
import { proxyFor } from '../http/proxy.ts';
import { type HttpRequest, keepAliveAgent, sendRequest, type Transport } from '../http/transport.ts';
import { type Context, type KubeconfigFlags, selectContext } from './kubeconfig/context.ts';
import { ExecPlugin } from './kubeconfig/exec-plugin.ts';
import { readKubeconfig } from './kubeconfig/files.ts';
import { impersonationHeaders } from './kubeconfig/impersonation.ts';

export interface ConnectionOptions extends KubeconfigFlags {
  /** Settings that someone else has written and that have been vetted, in place of a file. */
  inline?: Pick<Context, 'cluster' | 'user'>;
  /** Told of each answer. */
  onResponse?: (method: string, url: string, status: number) => void;
}

const POD_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';
/** With one of these, kubectl does not run an exec plugin. */
const CREDENTIAL_SETTINGS = [
  'token',
  'tokenFile',
  'username',
  'client-certificate',
  'client-certificate-data',
];

/**
 * An authenticated transport to an API server. The library supplies TLS settings and credentials, but for
 * those that it treats otherwise than kubectl. Requests share one pool, where it would open a connection for each.
 */
export class KubeConnection implements Transport {
  /** The name of the context in use. If a flag or the pod chose the server instead, it is that server. */
  readonly context: string;
  /** The namespace of the current context, if it names one. */
  readonly namespace: string | undefined;
  readonly #config = new KubeConfig();
  readonly #server: URL;
  readonly #impersonation: Record<string, string[]>;
  readonly #tokenFile: string | undefined;
  readonly #plugin: ExecPlugin | undefined;
  readonly #onResponse: ConnectionOptions['onResponse'];
  #agent: Agent | undefined;

  constructor(options: ConnectionOptions = {}) {
    const { inline } = options;
    const chosen = inline
      ? { name: '', ...inline }
      : selectContext(readKubeconfig(options.kubeconfig), options);
    const isPod = !chosen.cluster.server;
    const { name, namespace, cluster, user } = isPod ? podContext(chosen) : chosen;
    this.#server = serverUrl(cluster);
    this.context = name === '' || options.server || options.cluster ? this.#server.origin : name;
    this.namespace = namespace;
    this.#onResponse = options.onResponse;
    this.#impersonation = impersonationHeaders(user);

    // kubectl sends no credential over plain HTTP. For inline settings, a flag of the controller has allowed it.
    const isPlain = this.#server.protocol === 'http:';
    const { exec, tokenFile, as, 'token-file': unknownToKubectl, ...login } = isPlain && !inline ? {} : user;
    this.#tokenFile = typeof tokenFile === 'string' && tokenFile !== '' ? tokenFile : undefined;
    if (isJsonObject(exec) && !CREDENTIAL_SETTINGS.some((setting) => user[setting]))
      this.#plugin = new ExecPlugin(exec, cluster, !inline);
    if (!inline && !isPlain && !cluster['certificate-authority'] && !cluster['certificate-authority-data'])
      setDefaultCACertificates([...getCACertificates('default'), ...getCACertificates('system')]);

    // A pod's proxy is for the way out of its cluster.
    const proxy = isPod ? undefined : [digString(cluster, 'proxy-url'), proxyFor(this.#server)].find(Boolean);
    // Only the library speaks SOCKS. With socks5h it leaves names to the proxy, as kubectl always does.
    const socks = proxy?.startsWith('socks') ? proxy.replace(/^socks5:/, 'socks5h:') : undefined;
    if (socks === undefined) this.#agent = keepAliveAgent(this.#server, proxy);
    const settings = { ...cluster, server: this.#server.href, 'proxy-url': socks };
    this.#config.loadFromString(
      JSON.stringify({
        clusters: [
          { name: 'it', cluster: { ...settings, ...(isPlain && { 'insecure-skip-tls-verify': true }) } },
        ],
        users: [{ name: 'it', user: login }],
        contexts: [{ name: 'it', context: { cluster: 'it', user: 'it' } }],
        'current-context': 'it',
      }),
    );
  }

  /** Runs the exec plugin, if there is one. A person who has to log in needs longer than a request may take. */
  async logIn(signal: AbortSignal): Promise<void> {
    await this.#plugin?.credential(signal);
  }

  async send(request: HttpRequest): Promise<IncomingMessage> {
    // Asked each time, so that a rotated token or certificate is used at once.
    const options: RequestOptions = {};
    await this.#config.applyToHTTPSOptions(options);
    this.#agent ??= options.agent as Agent;
    const issued = await this.#plugin?.credential(request.signal);
    const token = this.#tokenFile === undefined ? issued?.token : readToken(this.#tokenFile);
    const headers = {
      ...(options.headers as Record<string, string> | undefined),
      ...(token && { Authorization: `Bearer ${token}` }),
      // A request that acts as another user must not have this one's groups.
      ...(request.headers?.['impersonate-user'] === undefined && this.#impersonation),
    };
    const certificate = issued?.cert && { cert: issued.cert, key: issued.key };
    const response = await sendRequest(
      this.#server,
      { ...options, ...certificate, headers, agent: this.#agent },
      request,
    );
    if (issued && response.statusCode === 401) this.#plugin?.discard(issued);
    const { origin, pathname } = this.#server;
    this.#onResponse?.(
      request.method,
      origin + pathname.replace(/\/$/, '') + request.path,
      response.statusCode ?? 0,
    );
    return response;
  }

  close(): void {
    this.#agent?.destroy();
  }
}

/** Where no kubeconfig names a server, a pod uses its own cluster. `--token` and `--as` still apply. */
function podContext({ name, cluster, user }: Context): Context {
  if (name !== '')
    throw new Error(
      `the cluster of the context ${JSON.stringify(name)} has no server: set one in the kubeconfig`,
    );
  if (!process.env.KUBERNETES_SERVICE_HOST || !existsSync(`${POD_ACCOUNT}/token`))
    throw new Error(
      'no Kubernetes cluster is configured: set KUBECONFIG or pass --kubeconfig, and choose a context',
    );
  const pod = new KubeConfig();
  pod.loadFromCluster();
  const { server = '', caFile = '' } = pod.getCurrentCluster() ?? {};
  return {
    name,
    namespace: pod.getContextObject(pod.getCurrentContext())?.namespace,
    cluster: { 'certificate-authority': caFile, ...cluster, server },
    user: user.token ? user : { ...user, tokenFile: `${POD_ACCOUNT}/token` },
  };
}

function serverUrl(cluster: JsonObject): URL {
  const server = digString(cluster, 'server') ?? '';
  const url = URL.parse(server.includes('://') ? server : `http://${server}`);
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new Error("the cluster's server is not an http or https URL: correct it");
}

function readToken(file: string): string {
  try {
    return readFileSync(file, 'utf8').trim();
  } catch (error) {
    throw new Error(
      `the tokenFile ${file} cannot be read (${errorCode(error) ?? ''}): correct the kubeconfig`,
      { cause: error },
    );
  }
}
