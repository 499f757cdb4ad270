// From the keys of a Secret to a connection.
import { X509Certificate } from 'node:crypto';
import { createSecureContext } from 'node:tls';
import { plainTransport } from '../../http/transport.ts';
import { KubeConnection } from '../../kube/connection.ts';
import { secretText } from '../../kube/data.ts';
import type { DataObject } from '../../kube/objects.ts';
import { inlineKubeconfig, type KubeconfigPolicy } from '../../kube/kubeconfig/inline.ts';
import { AGGREGATED_PATH } from '../paths.ts';
import { errorMessage } from '../../base/thrown.ts';
import type { Connection } from './data-transport.ts';

/** Without `key`, the kubeconfig is taken from the keys that Flux reads. */
export function connectToCluster(
  secret: DataObject,
  key: string | undefined,
  policy: KubeconfigPolicy,
): Connection {
  const kubeconfig =
    key === undefined
      ? (secretText(secret, 'value') ?? secretText(secret, 'value.yaml'))
      : secretText(secret, key);
  if (kubeconfig === undefined)
    throw new Error(`has no key "${key ?? 'value'}": put the kubeconfig there, or set secretRef.key`);
  try {
    const { inline, server, secrets } = inlineKubeconfig(kubeconfig, policy);
    return {
      transport: new KubeConnection({ inline }),
      server: server + AGGREGATED_PATH,
      secrets: () => Promise.resolve(secrets),
    };
  } catch (error) {
    throw new Error(`holds a kubeconfig that ${errorMessage(error)}`, { cause: error });
  }
}

export function connectToUrl(url: string, secret: DataObject): Connection {
  const token = (secretText(secret, 'token') ?? secretText(secret, 'bearerToken'))?.trim();
  const [ca, cert, key] = ['ca.crt', 'tls.crt', 'tls.key'].map((each) => secretText(secret, each));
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
    secrets: () => Promise.resolve([token ?? [], key ?? []].flat()),
  };
}

export function serverOf(url: string): string {
  const { origin, pathname } = new URL(url);
  return origin + pathname.replace(/\/$/, '');
}
