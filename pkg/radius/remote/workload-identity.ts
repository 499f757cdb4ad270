// From the keys of a ConfigMap, as Flux's generic provider reads them, to a connection.
import { X509Certificate } from 'node:crypto';
import { plainTransport } from '../../http/transport.ts';
import { AccountToken } from '../../kube/account-token.ts';
import type { KubeClient } from '../../kube/client.ts';
import { configMapText } from '../../kube/data.ts';
import { type DataObject, isDnsLabel, type ObjectName } from '../../kube/objects.ts';
import { AGGREGATED_PATH } from '../paths.ts';
import { serverOf } from './connect.ts';
import type { Connection } from './data-transport.ts';

/** Logs in to the other cluster with a token of this one, which `requester` has to be allowed to create. */
export function connectAsAccount(
  configMap: DataObject,
  kube: KubeClient,
  requester: Required<ObjectName>,
): Connection {
  const value = (key: string): string => configMapText(configMap, key)?.trim() ?? '';
  if (value('provider') !== 'generic')
    throw new Error(
      'does not say provider: generic, which is the only provider here: set it, or use secretRef',
    );
  const address = value('address');
  const url = URL.parse(address.includes('://') ? address : `https://${address}`);
  if (url?.protocol !== 'https:' || url.username || url.password || url.search)
    throw new Error(
      "has no https URL under the key address: give the API server's, without a user or a query",
    );
  const subject = value('serviceAccountName') || requester.name;
  if (!subject.split('.').every(isDnsLabel))
    throw new Error('has a serviceAccountName that is not a name: give that of an account in its namespace');
  const ca = value('ca.crt') || undefined;
  try {
    if (ca !== undefined) new X509Certificate(ca);
  } catch {
    throw new Error('has a ca.crt that cannot be used: store PEM');
  }

  const listed = value('audiences')
    .split('\n')
    .flatMap((line) => line.trim() || []);
  const token = new AccountToken(kube, {
    namespace: requester.namespace,
    subject,
    requester: requester.name,
    audiences: listed.length > 0 ? listed : [address],
  });
  const transport = plainTransport(url.href, { ca });
  return {
    transport: {
      async send(request) {
        const authorization = `Bearer ${await token.get(request.signal)}`;
        return transport.send({ ...request, headers: { ...request.headers, authorization } });
      },
      close: () => transport.close(),
    },
    server: serverOf(url.href) + AGGREGATED_PATH,
    secrets: async (signal) => [await token.get(signal)],
  };
}
