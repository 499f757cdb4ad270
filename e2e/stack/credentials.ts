import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { stringify } from 'yaml';
import type { StackState } from './state.ts';

export interface KeyPair {
  folder: string;
  certificate: string;
  key: string;
}

/** Random bytes that stay the same for the life of the stack. */
export function lastingSecret(state: StackState, name: string): Buffer {
  const file = `secrets/${name}`;
  if (!existsSync(state.path(file))) state.write(file, randomBytes(32));
  return readFileSync(state.path(file));
}

export function adminToken(state: StackState): string {
  return lastingSecret(state, 'admin-token').toString('hex');
}

export function keyPair(state: StackState, name: string): KeyPair {
  const folder = state.folder(`tls/${name}`);
  return { folder, certificate: join(folder, 'tls.crt'), key: join(folder, 'tls.key') };
}

/** Self-signed, so a client trusts the certificate itself as its authority. */
export async function ensureKeyPair(state: StackState, name: string, altNames: string[]): Promise<KeyPair> {
  const pair = keyPair(state, name);
  if (existsSync(pair.certificate)) return pair;
  await promisify(execFile)(state.program('openssl'), [
    ...['req', '-x509', '-noenc', '-days', '3650', '-subj', `/CN=${name}`],
    ...['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256'],
    ...['-addext', `subjectAltName=${altNames.join(',')}`],
    ...['-keyout', pair.key, '-out', pair.certificate],
  ]);
  return pair;
}

export function kubeconfig(state: StackState, token: string): string {
  const name = 'flux-radius';
  const cluster = {
    server: `https://${state.address('apiServer')}`,
    'certificate-authority-data': readFileSync(keyPair(state, 'kube-apiserver').certificate, 'base64'),
  };
  return stringify({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster }],
    users: [{ name, user: { token } }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    'current-context': name,
  });
}
