// Stands in for kube-proxy and CoreDNS, for TCP and the names of Services. Usage: main.ts <health port>
import { createServer as createHttpServer } from 'node:http';
import { connect, createServer, isIPv4, type Server, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { KubeClient } from '../../../../pkg/kube/client.ts';
import { KubeConnection } from '../../../../pkg/kube/connection.ts';
import type { KubeObject, ResourceKind } from '../../../../pkg/kube/objects.ts';
import { Informer } from '../../../../pkg/runtime/informer.ts';
import { DNS_ADDRESS } from '../../node/network.ts';
import { serveNames } from './dns.ts';

interface Port {
  name?: string;
  port: number;
  protocol: string;
  targetPort?: number | string;
}

interface Service extends KubeObject {
  spec: { clusterIP?: string; selector?: object; ports?: Port[] };
}

interface EndpointSlice extends KubeObject {
  ports: Port[] | null;
  endpoints: { addresses: string[]; conditions: { ready?: boolean } }[] | null;
}

interface Backend {
  host: string;
  port: number;
}

const client = new KubeClient(new KubeConnection(), 'services');
const report = (error: unknown): void => console.error(String(error));

function watch<T extends KubeObject>(kind: ResourceKind): Informer<T> {
  const informer = new Informer<T>(client, kind, { backoff: { minMs: 50, maxMs: 500 }, onError: report });
  void informer.run(new AbortController().signal);
  return informer;
}

const services = watch<Service>({ apiVersion: 'v1', kind: 'Service', plural: 'services' });
const slices = watch<EndpointSlice>({
  apiVersion: 'discovery.k8s.io/v1',
  kind: 'EndpointSlice',
  plural: 'endpointslices',
});

function slicesOf({ metadata: { namespace, name } }: Service): EndpointSlice[] {
  return [...slices.values()].filter(
    ({ metadata }) =>
      metadata.namespace === namespace && metadata.labels?.['kubernetes.io/service-name'] === name,
  );
}

function readyAddresses({ endpoints }: EndpointSlice): string[] {
  return (endpoints ?? []).flatMap(({ addresses, conditions }) => (conditions.ready ? addresses : []));
}

/** A Service that selects no pods leads to a process of the stack, as that of the API server does. */
function backendsOf(service: Service, { name = '', targetPort }: Port): Backend[] {
  if (!service.spec.selector) return [{ host: '127.0.0.1', port: Number(targetPort) }];
  return slicesOf(service).flatMap((slice) => {
    const port = slice.ports?.find((each) => each.name === name)?.port;
    return port ? readyAddresses(slice).map((host) => ({ host, port })) : [];
  });
}

const STREAM = { allowHalfOpen: true, noDelay: true };
let turn = 0;

function forward(caller: Socket, backends: Backend[]): void {
  const backend = backends[turn++ % backends.length];
  if (backend) pipeline(caller, connect({ ...backend, ...STREAM }), caller, () => undefined);
  else caller.resetAndDestroy();
}

const listeners = new Map<string | undefined, Server[]>();

services.onChange((before, service) => {
  for (const server of listeners.get(before?.metadata.uid) ?? []) server.close();
  listeners.delete(before?.metadata.uid);
  const { clusterIP = '', ports = [] } = service?.spec ?? {};
  if (!service || !isIPv4(clusterIP)) return;
  const listen = (port: Port): Server =>
    createServer(STREAM, (caller) => forward(caller, backendsOf(service, port)))
      .on('error', report)
      .listen(port.port, clusterIP);
  listeners.set(service.metadata.uid, ports.filter(({ protocol }) => protocol === 'TCP').map(listen));
});

serveNames(DNS_ADDRESS, (host) => {
  const [, name = '', namespace] = /^([^.]+)\.([^.]+)\.svc\.cluster\.local$/.exec(host) ?? [];
  const service = services.get({ namespace, name });
  const address = service?.spec.clusterIP;
  if (!service || !address) return undefined;
  return isIPv4(address) ? [address] : slicesOf(service).flatMap(readyAddresses);
});

await Promise.all([services.synced, slices.synced]);
createHttpServer((_request, response) => response.end('ok')).listen(Number(process.argv[2]), '127.0.0.1');
