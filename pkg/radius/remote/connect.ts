// From the keys of a Secret to a connection.
import { X509Certificate } from 'node:crypto';
import { createSecureContext } from 'node:tls';
import { plainTransport } from '../../http/transport.ts';
import { KubeConnection } from '../../kube/connection.ts';
import { inlineKubeconfig, type KubeconfigPolicy } from '../../kube/inline-kubeconfig.ts';
import { AGGREGATED_PATH } from '../paths.ts';
import { errorMessage } from '../../base/thrown.ts';
import type { Connection } from './secret-transport.ts';

/** Without `key`, it looks where Flux does. */
export function connectToCluster(
  data: Record<string, string>,
  key: string | undefined,
  policy: KubeconfigPolicy,
): Connection {
  const kubeconfig = key === undefined ? (data.value ?? data['value.yaml']) : data[key];
  if (typeof kubeconfig !== 'string')
    throw new Error(`has no key "${key ?? 'value'}": put the kubeconfig there, or set secretRef.key`);
  try {
    const { text, server, secrets } = inlineKubeconfig(kubeconfig, policy);
    return { transport: new KubeConnection({ text }), server: server + AGGREGATED_PATH, secrets };
  } catch (error) {
    throw new Error(`holds a kubeconfig that ${errorMessage(error)}`, { cause: error });
  }
}

export function connectToUrl(url: string, data: Record<string, string>): Connection {
  const token = (data.token ?? data.bearerToken)?.trim();
  const { 'ca.crt': ca, 'tls.crt': cert, 'tls.key': key } = data;
  if ([token, ca, cert, key].every((each) => each === undefined))
    throw new Error('has none of the keys token, ca.crt, tls.crt and tls.key: add those that Radius needs');
  if (token !== undefined && !/^[!-~]+$/.test(token))
    throw new Error('has a token that is empty or has spaces in it: store the token alone, without "Bearer"');
  if ((cert === undefined) !== (key === undefined))
    throw new Error('has only one of tls.crt and tls.key: add the other');
  try {
    // Node would take a CA that it cannot read for none, and fail later on the server's certificate.
    if (ca !== undefined) new X509Certificate(ca);
    createSecureContext({ cert, key });
  } catch {
    throw new Error(
      'has a ca.crt, tls.crt or tls.key that cannot be used: store PEM, and the key of that certificate',
    );
  }
  const headers = token === undefined ? {} : { authorization: `Bearer ${token}` };
  return {
    transport: plainTransport(url, { headers, ca, cert, key }),
    server: serverOf(url),
    secrets: [token ?? [], key ?? []].flat(),
  };
}

export function serverOf(url: string): string {
  const { origin, pathname } = new URL(url);
  return origin + pathname.replace(/\/$/, '');
}
