// The tests' servers run in the pods that call them, on the same loopback ports that are forwarded to here.
import { userInfo } from 'node:os';
import { join } from 'node:path';
import type { StackState } from '../stack/state.ts';
import { repository } from '../stack/toolchain.ts';

export const SERVERS = join(repository, 'e2e/stack/servers');
/** It has Git too. */
const NODE_IMAGE = 'node:24.16.0-bookworm';

/** A strategic merge patch for each of Flux's Deployments that needs one. */
export function sidecarPatches(state: StackState): Record<string, object> {
  const volumes = [
    { name: 'servers', hostPath: { path: SERVERS } },
    { name: 'repositories', hostPath: { path: join(state.dir, 'git') } },
  ];
  const server = (name: 'git' | 'alerts', ...args: string[]): object => ({
    name,
    image: NODE_IMAGE,
    command: ['node', `/servers/${name}.ts`, String(state.port(name)), ...args],
    // Git serves only its own user's repositories.
    securityContext: { runAsUser: userInfo().uid },
    volumeMounts: volumes.map((volume) => ({ name: volume.name, mountPath: `/${volume.name}` })),
  });
  const registry = {
    name: 'registry',
    image: 'registry:2.8.3',
    env: [{ name: 'REGISTRY_HTTP_ADDR', value: state.address('registry') }],
  };
  const patch = (...containers: object[]): object => ({
    spec: { template: { spec: { containers, volumes } } },
  });
  return {
    'source-controller': patch(server('git', '/repositories'), registry),
    'notification-controller': patch(server('alerts')),
  };
}
