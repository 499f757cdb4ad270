import { parse } from 'yaml';
import { digArray, digObject, digString, type Json, type JsonObject } from '../../base/json/json.ts';

/** As Flux's flags of these names. */
export interface KubeconfigPolicy {
  insecureKubeconfigExec?: boolean;
  insecureKubeconfigTls?: boolean;
}

export interface InlineKubeconfig {
  /** Those of the current context's settings that are safe. */
  inline: { cluster: JsonObject; user: JsonObject };
  server: string;
  secrets: string[];
}

const CLUSTER_SETTINGS = ['server', 'certificate-authority-data', 'tls-server-name', 'proxy-url'];
const SECRET_SETTINGS = ['token', 'password', 'client-key-data'];
const USER_SETTINGS = [...SECRET_SETTINGS, 'username', 'client-certificate-data'];
/** These would hand the reader's own files, such as its token, to the author's server. */
const FILE_SETTINGS = {
  'certificate-authority': 'certificate-authority-data',
  'client-certificate': 'client-certificate-data',
  'client-key': 'client-key-data',
  tokenFile: 'token',
  'token-file': 'token',
};

/** Vets a kubeconfig that someone else has written. No error quotes it. */
export function inlineKubeconfig(text: string, policy: KubeconfigPolicy): InlineKubeconfig {
  const { cluster, user } = currentContext(text);
  for (const [setting, inline] of Object.entries(FILE_SETTINGS)) {
    if (cluster[setting] ?? user[setting]) throw new Error(`names a file in ${setting}: use ${inline}`);
  }
  if (user['auth-provider']) throw new Error('uses auth-provider: use a token or a client certificate');
  if (user.exec && !policy.insecureKubeconfigExec) {
    throw new Error(
      'runs an exec plugin: use a token or a client certificate, or start the controller with --insecure-kubeconfig-exec',
    );
  }
  const server = URL.parse(digString(cluster, 'server') ?? '');
  if (!server || !/^https?:$/.test(server.protocol)) throw new Error('has no server: give an https URL');
  const isUnverified = Boolean(cluster['insecure-skip-tls-verify']) || server.protocol === 'http:';
  if (isUnverified && !policy.insecureKubeconfigTls) {
    throw new Error(
      'does not verify its server: use https with certificate-authority-data, or start the controller with --insecure-kubeconfig-tls',
    );
  }

  return {
    inline: {
      cluster: { ...texts(cluster, CLUSTER_SETTINGS), 'insecure-skip-tls-verify': isUnverified },
      user: { ...texts(user, USER_SETTINGS), ...(user.exec && { exec: user.exec }) },
    },
    server: server.origin + server.pathname.replace(/\/$/, ''),
    secrets: Object.values(texts(user, SECRET_SETTINGS)),
  };
}

function currentContext(text: string): { cluster: JsonObject; user: JsonObject } {
  let config: Json;
  try {
    config = parse(text, { logLevel: 'error' }) as Json;
  } catch {
    throw new Error('is not YAML: store the output of kubectl config view --minify --flatten');
  }
  const entry = (kind: string, name: string | undefined): JsonObject =>
    digObject(
      digArray(config, `${kind}s`).find((each) => digString(each, 'name') === name),
      kind,
    );
  const [only, another] = digArray(config, 'contexts');
  const current = digString(config, 'current-context') ?? '';
  const context = entry('context', current === '' && !another ? digString(only, 'name') : current);
  if (context.cluster === undefined) throw new Error('has no current context: set current-context');
  return {
    cluster: entry('cluster', digString(context, 'cluster')),
    user: entry('user', digString(context, 'user')),
  };
}

function texts(holder: JsonObject, keys: string[]): Record<string, string> {
  return Object.fromEntries(
    keys.flatMap((key) => {
      const value = digString(holder, key)?.trim();
      return value ? [[key, value]] : [];
    }),
  );
}
