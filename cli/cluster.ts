// The flags that every command shares, and the connection that they describe.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { DEFAULT_NAMESPACE, RADIUS_CREDENTIAL, RADIUS_POLICY, RADIUS_RELEASE } from '../api/names.ts';
import type { KubeClient } from '../pkg/kube/client.ts';
import type { KubeConnection } from '../pkg/kube/connection.ts';
import type { KubeconfigFlags } from '../pkg/kube/kubeconfig/context.ts';
import { isDnsLabel, type ResourceKind } from '../pkg/kube/objects.ts';
import { formatDuration, parseDuration } from '../pkg/base/duration.ts';
import { errorCode, errorMessage } from '../pkg/base/thrown.ts';
import { DeadlineExceeded, withDeadline } from '../pkg/base/time.ts';
import { log } from './output.ts';

/** kustomize-controller undoes what a manager named `kubectl…` wrote, and leaves this one's alone. */
export const FIELD_MANAGER = 'flux-radius';

const KINDS = { release: RADIUS_RELEASE, credential: RADIUS_CREDENTIAL, policy: RADIUS_POLICY };

const NETWORK_ERRORS = new Set(['ECONNREFUSED', 'ECONNRESET', 'EHOSTUNREACH', 'ENOTFOUND', 'EAI_AGAIN']);

export interface GlobalOptions extends KubeconfigFlags {
  namespace?: string;
  verbose?: boolean;
  nsFollowsKubeContext?: boolean;
  kind?: keyof typeof KINDS;
  /** In milliseconds. */
  timeout: number;
}

export interface Cluster {
  kube: KubeClient;
  /** For Radius's aggregated API. */
  connection: KubeConnection;
  /** The name of the kubeconfig's context in use, or the server if a flag chose another. */
  context: string;
  namespace: string;
  /** What `--kind` names, in a command that has it. Otherwise RadiusRelease. */
  kind: ResourceKind;
  /** Aborts at `--timeout`. */
  signal: AbortSignal;
}

/** Flags of the program, which commander accepts before and after a subcommand. */
export function addGlobalFlags(program: Command): Command {
  return program
    .option(
      '-n, --namespace <name>',
      `the namespace (default: $FLUX_SYSTEM_NAMESPACE, else ${DEFAULT_NAMESPACE})`,
      parseNamespace,
    )
    .option('--ns-follows-kube-context', "default to the namespace of the kubeconfig's context")
    .option('--kubeconfig <file>', 'the kubeconfig (default: $KUBECONFIG, else ~/.kube/config)')
    .option('--context <name>', 'the context in the kubeconfig')
    .option('--cluster <name>', "a cluster in the kubeconfig, in place of the context's")
    .option('--user <name>', "a user in the kubeconfig, in place of the context's")
    .option('--server <url>', 'the address of the API server')
    .option('--certificate-authority <file>', "the authority that signed the API server's certificate")
    .option('--tls-server-name <name>', "the name to expect in the API server's certificate")
    .option('--insecure-skip-tls-verify', "do not check the API server's certificate")
    .option('--client-certificate <file>', 'a certificate to log in with')
    .option('--client-key <file>', "that certificate's key")
    .option('--token <token>', 'a bearer token to log in with')
    .option('--as <user>', 'a user to impersonate')
    .option('--as-group <group>', 'a group to impersonate; may be repeated', (group, earlier?: string[]) => [
      ...(earlier ?? []),
      group,
    ])
    .option('--as-uid <uid>', 'a UID to impersonate')
    .option('--verbose', 'print each request to the cluster')
    .addOption(
      new Option('--timeout <duration>', 'how long to wait').argParser(parseTimeout).default(300_000, '5m'),
    );
}

/** The namespace that a command works in. It needs no cluster. */
export async function namespaceOf(command: Command): Promise<string> {
  const options = command.optsWithGlobals<GlobalOptions>();
  if (options.namespace !== undefined) return options.namespace;
  if (options.nsFollowsKubeContext || process.env.FLUX_NS_FOLLOWS_KUBE_CONTEXT) {
    const fromContext = await connect(command).then(
      ({ namespace }) => namespace,
      () => undefined,
    );
    if (fromContext) return fromContext;
  }
  const fromEnvironment = process.env.FLUX_SYSTEM_NAMESPACE;
  if (!fromEnvironment) return DEFAULT_NAMESPACE;
  if (isDnsLabel(fromEnvironment)) return fromEnvironment;
  log.warning(`FLUX_SYSTEM_NAMESPACE is ignored: ${JSON.stringify(fromEnvironment)} cannot be a namespace`);
  return DEFAULT_NAMESPACE;
}

/** Connects as the global flags say, runs `work` within `--timeout`, and disconnects. */
export async function withCluster<T>(command: Command, work: (cluster: Cluster) => Promise<T>): Promise<T> {
  const options = command.optsWithGlobals<GlobalOptions>();
  const [namespace, connection, { KubeClient }] = await Promise.all([
    namespaceOf(command),
    connect(command),
    import('../pkg/kube/client.ts'),
  ]);
  const kube = new KubeClient(connection, FIELD_MANAGER);
  try {
    return await withDeadline(options.timeout, new AbortController().signal, async (signal) => {
      await connection.logIn(signal);
      return work({
        kube,
        connection,
        context: connection.context,
        namespace,
        signal,
        kind: KINDS[options.kind ?? 'release'],
      });
    });
  } catch (error) {
    if (NETWORK_ERRORS.has(errorCode(error) ?? ''))
      throw new Error(`the cluster cannot be reached: ${errorMessage(error)}`, { cause: error });
    if (!(error instanceof DeadlineExceeded) || error.ms !== options.timeout) throw error;
    throw new Error(`timed out after ${formatDuration(error.ms)}: --timeout allows longer`, { cause: error });
  } finally {
    connection.close();
  }
}

/** A command that asks a question between two steps stays in one context, and its user logs in once. */
const connections = new WeakMap<Command, Promise<KubeConnection>>();

function connect(command: Command): Promise<KubeConnection> {
  const connection = connections.get(command) ?? openConnection(command.optsWithGlobals<GlobalOptions>());
  connections.set(command, connection);
  return connection;
}

async function openConnection(options: GlobalOptions): Promise<KubeConnection> {
  // The Kubernetes library takes half a second to load.
  const { KubeConnection } = await import('../pkg/kube/connection.ts');
  return new KubeConnection({
    ...options,
    onResponse: options.verbose
      ? (method, url, status) => log.action(`${method} ${url}: ${status}`)
      : undefined,
  });
}

function parseNamespace(text: string): string {
  if (isDnsLabel(text)) return text;
  throw new InvalidArgumentError('A namespace has up to 63 lower-case letters, digits and hyphens.');
}

function parseTimeout(text: string): number {
  try {
    return parseDuration(text);
  } catch (error) {
    throw new InvalidArgumentError(errorMessage(error));
  }
}
