import { digString, type Json, type JsonObject } from '../../base/json/json.ts';
import type { Kubeconfig } from './files.ts';

/** kubectl's flags of these names. */
export interface KubeconfigFlags {
  /** Default: $KUBECONFIG, then ~/.kube/config, then the pod's service account. */
  kubeconfig?: string;
  context?: string;
  cluster?: string;
  user?: string;
  server?: string;
  certificateAuthority?: string;
  tlsServerName?: string;
  insecureSkipTlsVerify?: boolean;
  clientCertificate?: string;
  clientKey?: string;
  token?: string;
  as?: string;
  asGroup?: string[];
  asUid?: string;
}

/** The settings that a connection uses, under the keys that they have in a kubeconfig. */
export interface Context {
  /** Empty if the kubeconfig has no current context. */
  name: string;
  namespace?: string;
  cluster: JsonObject;
  user: JsonObject;
}

export function selectContext(config: Kubeconfig, flags: KubeconfigFlags): Context {
  const entry = (kind: 'context' | 'cluster' | 'user', name: string | undefined): JsonObject => {
    const found = name ? config[kind].get(name) : {};
    if (found) return found;
    throw new Error(`the kubeconfig has no ${kind} ${JSON.stringify(name)}`);
  };
  const name = [flags.context, config.currentContext].find(Boolean) ?? '';
  const context = entry('context', name);
  const cluster = entry('cluster', [flags.cluster, digString(context, 'cluster')].find(Boolean));
  // A context whose user is missing connects without credentials.
  const user = flags.user ? entry('user', flags.user) : config.user.get(digString(context, 'user') ?? '');
  return {
    name,
    namespace: digString(context, 'namespace'),
    cluster: { ...cluster, ...clusterSettings(flags) },
    user: { ...user, ...userSettings(flags) },
  };
}

/** A null takes back what the kubeconfig says, where that would contradict a flag. */
function clusterSettings(flags: KubeconfigFlags): JsonObject {
  const { server, tlsServerName, certificateAuthority, insecureSkipTlsVerify } = flags;
  return {
    ...(server && { server, 'tls-server-name': null }),
    ...given({ 'tls-server-name': tlsServerName }),
    ...([certificateAuthority, insecureSkipTlsVerify].some(Boolean) && {
      'certificate-authority': certificateAuthority ?? null,
      'certificate-authority-data': null,
      'insecure-skip-tls-verify': insecureSkipTlsVerify ?? false,
    }),
  };
}

function userSettings({
  token,
  as,
  asGroup,
  asUid,
  clientCertificate,
  clientKey,
}: KubeconfigFlags): JsonObject {
  return {
    ...given({ token, as, 'as-groups': asGroup, 'as-uid': asUid }),
    ...(clientCertificate && { 'client-certificate': clientCertificate, 'client-certificate-data': null }),
    ...(clientKey && { 'client-key': clientKey, 'client-key-data': null }),
  };
}

/** An empty flag counts as one that was not given. */
function given(settings: Record<string, Json | undefined>): JsonObject {
  return Object.fromEntries(
    Object.entries(settings).filter((entry): entry is [string, Json] => Boolean(entry[1])),
  );
}
