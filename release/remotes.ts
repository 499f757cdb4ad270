import { LRUCache } from 'lru-cache';
import { stalled } from '../pkg/base/failure.ts';
import { fenced, plainTransport } from '../pkg/http/transport.ts';
import { KubeClient } from '../pkg/kube/client.ts';
import type { KubeconfigPolicy } from '../pkg/kube/inline-kubeconfig.ts';
import type { RadiusApi } from '../pkg/radius/api.ts';
import { RadiusClient, type RadiusClientOptions } from '../pkg/radius/client/client.ts';
import { AGGREGATED_PATH } from '../pkg/radius/paths.ts';
import { connectToCluster, connectToUrl, serverOf } from '../pkg/radius/remote/connect.ts';
import { type SecretReader, SecretTransport } from '../pkg/radius/remote/secret-transport.ts';
import type { RadiusCredential } from '../api/credential.ts';
import { CONTROLLER_NAME } from '../api/names.ts';
import type { Targeting } from '../api/target.ts';

/** A Radius other than the controller's own. */
export interface Remote {
  radius: RadiusApi;
  /** Where its workloads run, if the object says. */
  cluster: KubeClient | undefined;
  /** Throws unless its credentials can be used. `server` is the same for any credentials to one Radius. */
  open(signal: AbortSignal): Promise<{ server: string; secrets: string[] }>;
}

export type RemotesOptions = SecretReader &
  KubeconfigPolicy &
  Pick<RadiusClientOptions, 'onRequest'> & { mayWrite?: () => boolean };

/** The same for objects that reach Radius in the same way, and empty for the controller's own. */
export function routeOf({ metadata, spec: { kubeConfig, radius } }: Targeting): string {
  if (!kubeConfig && !radius) return '';
  const { name, key } = kubeConfig?.secretRef ?? {};
  return JSON.stringify([metadata.namespace, name, key, radius?.url, radius?.secretRef?.name]);
}

/** The names of the Secrets that lead to an object's Radius. */
export function routeSecrets({ spec }: Targeting): string[] {
  return [spec.kubeConfig?.secretRef.name ?? [], spec.radius?.secretRef?.name ?? []].flat();
}

/** Whether a token, or the cloud's key that a RadiusCredential registers, would be sent unencrypted without consent. */
function exposesCredentials({ spec }: Targeting): boolean {
  const { radius, aws, azure } = spec as Partial<RadiusCredential['spec']>;
  const secret = radius?.secretRef ?? (aws?.accessKey ?? azure)?.secretRef;
  return secret !== undefined && radius?.url.startsWith('http:') === true && !radius.insecure;
}

function refuse(): Promise<never> {
  const message =
    'radius.url is plain HTTP, so credentials would be sent unencrypted: create the object again with an https URL, or set radius.insecure';
  return Promise.reject(stalled('AccessDenied', message));
}

const REFUSED: Remote = {
  radius: new RadiusClient({ transport: { send: refuse, close: () => undefined }, pathPrefix: '' }),
  cluster: undefined,
  open: refuse,
};

/** One set of connections for each route. Each has its own limit on requests, so none waits for another. */
export class Remotes {
  readonly #options: RemotesOptions;
  readonly #routes = new LRUCache<string, Remote>({ max: 2000 });

  constructor(options: RemotesOptions) {
    this.#options = options;
  }

  of(object: Targeting): Remote | undefined {
    const route = routeOf(object);
    if (route === '') return undefined;
    if (exposesCredentials(object)) return REFUSED;
    const remote = this.#routes.get(route) ?? this.#connect(object);
    this.#routes.set(route, remote);
    return remote;
  }

  /** Those of `others` that write to the same Radius as `object`, by whichever Secret. */
  async sharing<T extends Targeting>(object: Targeting, others: T[], signal: AbortSignal): Promise<T[]> {
    const servers = new Map<string, string>();
    for (const each of [object, ...others]) {
      const route = routeOf(each);
      if (servers.has(route)) continue;
      const opened = await this.of(each)
        ?.open(signal)
        .catch(() => undefined);
      servers.set(route, opened?.server ?? (each.spec.radius ? serverOf(each.spec.radius.url) : route));
    }
    signal.throwIfAborted();
    return others.filter((other) => servers.get(routeOf(other)) === servers.get(routeOf(object)));
  }

  #connect({ metadata: { namespace }, spec: { kubeConfig, radius } }: Targeting): Remote {
    const options = this.#options;
    const cluster =
      kubeConfig &&
      new SecretTransport({ namespace, name: kubeConfig.secretRef.name }, options, (secret) =>
        connectToCluster(secret, kubeConfig.secretRef.key, options),
      );
    const guarded =
      radius?.secretRef &&
      new SecretTransport({ namespace, ...radius.secretRef }, options, (secret) =>
        connectToUrl(radius.url, secret),
      );
    const transport = radius ? (guarded ?? plainTransport(radius.url)) : cluster;
    if (transport === undefined) throw new Error('a remote Radius needs kubeConfig or radius');

    return {
      radius: new RadiusClient({
        transport: fenced(transport, options.mayWrite),
        pathPrefix: radius ? '' : AGGREGATED_PATH,
        onRequest: options.onRequest,
      }),
      cluster: cluster && new KubeClient(fenced(cluster, options.mayWrite), CONTROLLER_NAME),
      async open(signal) {
        const opened = [await cluster?.connection(signal), await guarded?.connection(signal)];
        return {
          server: radius ? serverOf(radius.url) : (opened[0]?.server ?? ''),
          secrets: opened.flatMap((each) => each?.secrets ?? []),
        };
      },
    };
  }
}
