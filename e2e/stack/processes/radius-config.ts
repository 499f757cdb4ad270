import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { PortName } from '../ports.ts';
import type { StackState } from '../state.ts';
import { postgresUrl } from './postgres.ts';

export const radiusPathBase = '/apis/api.ucp.dev/v1alpha3';
export const radiusNamespace = 'radius-system';

function commonConfig(state: StackState, queue: string): object {
  const storage = { provider: 'apiserver', apiserver: { context: '', namespace: radiusNamespace } };
  const url = postgresUrl(state);
  return {
    environment: { name: 'dev', roleLocation: 'global' },
    databaseProvider: url === undefined ? storage : { provider: 'postgresql', postgresql: { url } },
    queueProvider: { ...storage, name: queue },
    secretProvider: { provider: 'kubernetes' },
    ucp: { kind: 'direct', direct: { endpoint: state.url('ucpHttp', radiusPathBase) } },
    metricsProvider: { enabled: false },
    profilerProvider: { enabled: false },
    tracerProvider: { enabled: false },
    logging: { level: 'info', json: true },
  };
}

export function providerConfig(state: StackState, queue: string, port: PortName): object {
  return {
    ...commonConfig(state, queue),
    server: { host: '127.0.0.1', port: state.port(port) },
    workerServer: { maxOperationConcurrency: 10, maxOperationRetryCount: 2 },
    bicep: { deleteRetryCount: 20, deleteRetryDelaySeconds: 60 },
    terraform: { path: state.folder(`terraform/${queue}`) },
  };
}

export function ucpConfig(state: StackState, port: PortName, tlsCertificateDirectory?: string): object {
  return {
    ...commonConfig(state, 'ucp'),
    server: { host: '127.0.0.1', port: state.port(port), pathBase: radiusPathBase, tlsCertificateDirectory },
    identity: { authMethod: 'default' },
    routing: { defaultDownstreamEndpoint: state.url('dynamicRp') },
  };
}

/** The planes and built-in resource types that ucpd registers when it starts. */
export function ucpInitialization(state: StackState): object {
  const resourceProviders: Record<string, string> = {};
  for (const { file, content } of manifests(state)) {
    const local = content
      .replaceAll('http://localhost:8080', state.url('applicationsRp'))
      .replaceAll('http://localhost:5017', state.url('deploymentEngine'));
    state.write(`manifests/${file}`, local);
    const namespace = namespaceOf(local);
    const address = /^location:\s+global:\s+"(.+)"/m.exec(local)?.[1];
    if (namespace && address) resourceProviders[namespace] = address;
  }
  return {
    planes: [
      { id: '/planes/aws/aws', properties: { kind: 'AWS' } },
      { id: '/planes/radius/local', properties: { kind: 'UCPNative', resourceProviders } },
    ],
    manifestDirectory: state.path('manifests'),
  };
}

export function builtInNamespaces(state: StackState): string[] {
  return [...new Set(manifests(state).flatMap(({ content }) => namespaceOf(content) ?? []))];
}

function manifests(state: StackState): { file: string; content: string }[] {
  const folder = join(state.toolchain.radiusModule, 'deploy/manifest/built-in-providers/dev');
  return readdirSync(folder).map((file) => ({ file, content: readFileSync(join(folder, file), 'utf8') }));
}

function namespaceOf(manifest: string): string | undefined {
  return /^namespace: (\S+)/m.exec(manifest)?.[1];
}
