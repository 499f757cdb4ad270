import { writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { adminKubeconfig } from './cluster.ts';
import { s3Keys } from './processes/fixtures.ts';
import { radiusPathBase } from './processes/radius-config.ts';
import type { StackState } from './state.ts';
import { EXECUTABLES } from './toolchain.ts';

export type StackEnvironment = Record<
  | 'KUBECONFIG'
  | 'PATH'
  | 'FLUX_RADIUS_TYPES'
  | 'RADIUS_URL'
  | 'ENGINE_URL'
  | 'GIT_URL'
  | 'REGISTRY'
  | 'ALERTS_URL'
  | 'METRICS_URL'
  | 'HEALTH_URL'
  | 'EVENTS_URL'
  | 'RECEIVER_URL'
  | 'S3_ENDPOINT'
  | 'S3_ACCESS_KEY'
  | 'S3_SECRET_KEY',
  string
>;

export function environmentOf(state: StackState): StackEnvironment {
  const { accessKey, secretKey } = s3Keys(state);
  return {
    KUBECONFIG: state.path(adminKubeconfig),
    PATH: state.searchPath,
    FLUX_RADIUS_TYPES: state.toolchain.radiusTypes,
    RADIUS_URL: state.url('ucpHttp', radiusPathBase),
    ENGINE_URL: state.url('deploymentEngine'),
    GIT_URL: state.url('git'),
    REGISTRY: state.address('registry'),
    ALERTS_URL: state.url('alerts'),
    METRICS_URL: state.url('controllerMetrics', '/metrics'),
    HEALTH_URL: state.url('controllerHealth'),
    EVENTS_URL: state.url('events', '/'),
    RECEIVER_URL: state.url('receiver'),
    S3_ENDPOINT: state.address('s3'),
    S3_ACCESS_KEY: accessKey,
    S3_SECRET_KEY: secretKey,
  };
}

/** Writes `<dir>/env`, and the `flux-radius` that its PATH finds. */
export function writeEnvironment(state: StackState): void {
  const cli = [state.program('node'), EXECUTABLES.plugin].map(quote).join(' ');
  state.write('bin/flux-radius', `#!/bin/sh\nexec ${cli} "$@"\n`, 0o755);

  const { PATH, ...variables } = environmentOf(state);
  const lines = [
    `export PATH=${quote(state.bins.join(delimiter))}:"$PATH"`,
    ...Object.entries(variables).map(([name, value]) => `export ${name}=${quote(value)}`),
  ];
  writeFileSync(join(state.dir, 'env'), `${lines.join('\n')}\n`, { mode: 0o600 });
}

export function quote(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}
