import { LRUCache } from 'lru-cache';
import { stalled } from '../pkg/base/failure.ts';
import { fenced, plainTransport } from '../pkg/http/transport.ts';
import { KubeClient } from '../pkg/kube/client.ts';
import type { KubeconfigPolicy } from '../pkg/kube/kubeconfig/inline.ts';
import { CONFIG_MAP, type ObjectName, SECRET } from '../pkg/kube/objects.ts';
import type { RadiusApi } from '../pkg/radius/api.ts';
import { RadiusClient, type RadiusClientOptions } from '../pkg/radius/client/client.ts';
import { AGGREGATED_PATH } from '../pkg/radius/paths.ts';
import { connectToCluster, connectToUrl, serverOf } from '../pkg/radius/remote/connect.ts';
import { type DataReader, DataTransport } from '../pkg/radius/remote/data-transport.ts';
import { connectAsAccount } from '../pkg/radius/remote/workload-identity.ts';
import type { RadiusCredential } from '../api/credential.ts';
import { CONTROLLER_NAME } from '../api/names.ts';
import type { Targeting } from '../api/target.ts';
import { DEFAULT_ACCOUNT, type Trust } from './trust.ts';

/** A Radius other than the controller's own. */
export interface Remote {
  radius: RadiusApi;
  /** Where its workloads run, if the object says. */
  cluster: KubeClient | undefined;
  /** Throws unless its credentials can be used. */
  open(signal: AbortSignal): Promise<{ secrets: string[] }>;
}

interface Route extends Remote {
  /** The address of its kubeConfig's cluster, which is the same for any credentials. */
  clusterServer(signal: AbortSignal): Promise<string | undefined>;
}

export type RemotesOptions = DataReader &
  Pick<Trust, 'defaultServiceAccount'> &
  KubeconfigPolicy &
  Pick<RadiusClientOptions, 'onRequest'> & { mayWrite?: () => boolean };

/** The same for objects that reach Radius in the same way, and empty for the controller's own. */
export function routeOf({ metadata, spec: { kubeConfig, radius } }: Targeting): string {
  if (!kubeConfig && !radius) return '';
  const { name, key } = kubeConfig?.secretRef ?? {};
  return JSON.stringify([
    metadata.namespace,
    name,
    key,
    radius?.url,
    radius?.secretRef?.name,
    kubeConfig?.configMapRef?.name,
  ]);
}

/** The Secrets and ConfigMaps that lead to an object's Radius. */
export function routeData({ spec: { kubeConfig, radius } }: Targeting): { kind: string; name: string }[] {
  const named = (kind: string, reference?: { name: string }): { kind: string; name: string }[] =>
    reference ? [{ kind, name: reference.name }] : [];
  return [
    ...named(SECRET.kind, kubeConfig?.secretRef),
    ...named(CONFIG_MAP.kind, kubeConfig?.configMapRef),
    ...named(SECRET.kind, radius?.secretRef),
  ];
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

const REFUSED: Route = {
  radius: new RadiusClient({ transport: { send: refuse, close: () => undefined }, pathPrefix: '' }),
  cluster: undefined,
  open: refuse,
  clusterServer: refuse,
};

/** One set of connections for each route. Each has its own limit on requests, so none waits for another. */
export class Remotes {
  readonly #options: RemotesOptions;
  readonly #routes = new LRUCache<string, Route>({ max: 2000 });

  constructor(options: RemotesOptions) {
    this.#options = options;
  }

  of(object: Targeting): Remote | undefined {
    return this.#route(object);
  }

  /** Those of `others` that write to the same Radius as `object`, by whichever credentials. */
  async sharing<T extends Targeting>(object: Targeting, others: T[], signal: AbortSignal): Promise<T[]> {
    const servers = new Map<string, string>();
    for (const each of [object, ...others]) {
      const route = routeOf(each);
      if (servers.has(route)) continue;
      const server = each.spec.radius
        ? serverOf(each.spec.radius.url)
        : await this.#route(each)
            ?.clusterServer(signal)
            .catch(() => undefined);
      servers.set(route, server ?? route);
    }
    signal.throwIfAborted();
    return others.filter((other) => servers.get(routeOf(other)) === servers.get(routeOf(object)));
  }

  #route(object: Targeting): Route | undefined {
    if (routeOf(object) === '') return undefined;
    if (exposesCredentials(object)) return REFUSED;
    // A token that one account was allowed to create must not serve an object of another.
    const key =
      routeOf(object) + (object.spec.kubeConfig?.configMapRef ? this.#requesterOf(object).name : '');
    const route = this.#routes.get(key) ?? this.#connect(object);
    this.#routes.set(key, route);
    return route;
  }

  /** Even in a trusted namespace it is an account: the controller's rights must not choose a token for a ConfigMap's address. */
  #requesterOf({ metadata: { namespace }, spec }: Targeting): Required<ObjectName> {
    const name = [spec.serviceAccountName, this.#options.defaultServiceAccount].find(Boolean);
    return { namespace, name: name ?? DEFAULT_ACCOUNT };
  }

  #connect(object: Targeting): Route {
    const options = this.#options;
    const { radius } = object.spec;
    const cluster = this.#clusterOf(object);
    const guarded =
      radius?.secretRef &&
      new DataTransport(
        SECRET,
        { namespace: object.metadata.namespace, ...radius.secretRef },
        options,
        (secret) => connectToUrl(radius.url, secret),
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
        const secrets: string[] = [];
        for (const each of [cluster, guarded])
          if (each) secrets.push(...(await (await each.connection(signal)).secrets(signal)));
        return { secrets };
      },
      clusterServer: async (signal) => (await cluster?.connection(signal))?.server,
    };
  }

  #clusterOf(object: Targeting): DataTransport | undefined {
    const options = this.#options;
    const { namespace } = object.metadata;
    const { secretRef, configMapRef } = object.spec.kubeConfig ?? {};
    if (secretRef)
      return new DataTransport(SECRET, { namespace, name: secretRef.name }, options, (secret) =>
        connectToCluster(secret, secretRef.key, options),
      );
    return (
      configMapRef &&
      new DataTransport(CONFIG_MAP, { namespace, name: configMapRef.name }, options, (configMap) =>
        connectAsAccount(configMap, options.kube, this.#requesterOf(object)),
      )
    );
  }
}
