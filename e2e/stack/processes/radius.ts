import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { adminKubeconfig, applyCrds, applyObjects, getFromCluster, namespace } from '../cluster.ts';
import { ensureKeyPair, keyPair, lastingSecret } from '../credentials.ts';
import type { Command } from '../daemon.ts';
import { probe } from '../probe.ts';
import type { StackState } from '../state.ts';
import { repository } from '../toolchain.ts';
import { answers, type ProcessDefinition } from './definition.ts';
import { outboundEnvironment } from './network.ts';
import {
  builtInNamespaces,
  providerConfig,
  radiusNamespace,
  radiusPathBase,
  ucpConfig,
  ucpInitialization,
} from './radius-config.ts';

const ucpHost = `ucp.${radiusNamespace}.svc`;
const providersPath = `${radiusPathBase}/planes/radius/local/providers?api-version=2023-10-01-preview`;

/** Serves the providers and RADIUS_URL, and sets up the storage that all of Radius shares. */
export const ucpdHttp: ProcessDefinition = {
  needs: ['kube-apiserver'],
  after: ['postgres'],
  async prepare(state) {
    await Promise.all([
      applyCrds(state, join(state.toolchain.radiusModule, 'deploy/Chart/crds/ucpd')),
      applyObjects(state, [namespace(radiusNamespace), encryptionKey(state)]),
    ]);
    const config = { ...ucpConfig(state, 'ucpHttp'), initialization: ucpInitialization(state) };
    return radiusCommand(state, 'ucpd', state.write('ucpd-http.yaml', stringify(config)));
  },
  ready: [async (state) => expectProviders(state, await probe(state.url('ucpHttp', providersPath)))],
};

/** Serves the aggregated API, which speaks only TLS. */
export const ucpd: ProcessDefinition = {
  needs: ['ucpd-http'],
  async prepare(state) {
    const { folder } = await ensureKeyPair(state, 'ucpd', [`DNS:${ucpHost}`]);
    return radiusCommand(
      state,
      'ucpd',
      state.write('ucpd.yaml', stringify(ucpConfig(state, 'ucpTls', folder))),
    );
  },
  ready: [
    // The API server backs off from an APIService that was registered before it answered.
    (state) =>
      probe(`https://${state.address('ucpTls')}${radiusPathBase}`, {
        ca: readFileSync(keyPair(state, 'ucpd').certificate),
        servername: ucpHost,
      }),
    (state) => applyObjects(state, aggregatedApi(state)),
    async (state) => expectProviders(state, await getFromCluster(state, providersPath)),
  ],
};

export const applicationsRp: ProcessDefinition = {
  needs: ['ucpd-http'],
  prepare(state) {
    const config = providerConfig(state, 'radius', 'applicationsRp');
    return radiusCommand(state, 'applications-rp', state.write('applications-rp.yaml', stringify(config)));
  },
  ready: [answers('applicationsRp', '/healthz')],
};

export const dynamicRp: ProcessDefinition = {
  needs: ['ucpd-http'],
  prepare(state) {
    const config = { ...providerConfig(state, 'dynamic-rp', 'dynamicRp'), kubernetes: { kind: 'default' } };
    return radiusCommand(state, 'dynamic-rp', state.write('dynamic-rp.yaml', stringify(config)));
  },
  // It has no health endpoint.
  ready: [answers('dynamicRp', '/', 404)],
};

/** A stand-in, since Radius's deployment engine has no public source. */
export const engine: ProcessDefinition = {
  needs: ['ucpd-http'],
  prepare: (state) => ({
    program: 'node',
    args: [
      join(repository, 'e2e/stack/servers/engine/main.ts'),
      String(state.port('deploymentEngine')),
      state.url('ucpHttp', radiusPathBase),
    ],
    env: { KUBECONFIG: state.path(adminKubeconfig) },
  }),
  ready: [answers('deploymentEngine', '/requests')],
};

function radiusCommand(state: StackState, program: string, configFile: string): Command {
  return {
    program,
    args: ['--config-file', configFile],
    env: { ...outboundEnvironment(), SKIP_ARM: 'true', ...terraformEnvironment(state) },
  };
}

function expectProviders(state: StackState, listing: string): void {
  const registered = (JSON.parse(listing) as { value: { name: string }[] | null }).value ?? [];
  const missing = builtInNamespaces(state).filter((name) => !registered.some((it) => it.name === name));
  if (missing.length > 0) throw new Error(`not registered yet: ${missing.join(', ')}`);
}

function encryptionKey(state: StackState): object {
  const key = {
    version: 1,
    key: lastingSecret(state, 'radius-encryption-key').toString('base64'),
    createdAt: '2025-01-01T00:00:00Z',
    expiresAt: '2125-01-01T00:00:00Z',
  };
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'radius-encryption-key', namespace: radiusNamespace },
    stringData: { 'keys.json': JSON.stringify({ currentVersion: 1, keys: { 1: key } }) },
  };
}

function aggregatedApi(state: StackState): object[] {
  const service = { name: 'ucp', namespace: radiusNamespace };
  return [
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: service,
      spec: { type: 'ExternalName', externalName: 'localhost' },
    },
    {
      apiVersion: 'apiregistration.k8s.io/v1',
      kind: 'APIService',
      metadata: { name: 'v1alpha3.api.ucp.dev' },
      spec: {
        group: 'api.ucp.dev',
        version: 'v1alpha3',
        groupPriorityMinimum: 1000,
        versionPriority: 15,
        service: { ...service, port: state.port('ucpTls') },
        caBundle: readFileSync(keyPair(state, 'ucpd').certificate, 'base64'),
      },
    },
  ];
}

/** Radius takes the Terraform that it finds in this folder, where it would otherwise download one. */
function terraformEnvironment(state: StackState): Record<string, string> {
  const folder = state.folder('terraform/global');
  if (!existsSync(join(folder, 'terraform')))
    symlinkSync(state.program('terraform'), join(folder, 'terraform'));
  state.write('terraform/global/.terraform-ready', '');
  return { TERRAFORM_TEST_GLOBAL_DIR: folder, CHECKPOINT_DISABLE: '1' };
}
