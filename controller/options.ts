import { Command, InvalidArgumentError, Option } from 'commander';
import { CONTROLLER_NAME, DEFAULT_NAMESPACE } from '../api/names.ts';
import manifest from '../package.json' with { type: 'json' };
import { formatDuration, parseDuration } from '../pkg/runtime/duration.ts';
import { errorMessage } from '../pkg/runtime/thrown.ts';

export interface ListenAddress {
  /** Undefined means every interface. */
  host: string | undefined;
  port: number;
}

export interface Options {
  kubeconfig?: string;
  radiusUrl?: string;
  eventsAddr?: string;
  bicepPath: string;
  clusterId?: string;
  concurrent: number;
  metricsAddr: ListenAddress;
  healthAddr: ListenAddress;
  logLevel: 'debug' | 'info' | 'error';
  minRetryDelay: number;
  maxRetryDelay: number;
  requeueDependency: number;
  intervalJitterPercentage: number;
  gracefulShutdownTimeout: number;
  artifactCacheSize: number;
  /** From RUNTIME_NAMESPACE. */
  namespace: string;
  /** From FLUX_RADIUS_TYPES. */
  typesPath: string | undefined;
  /** From SOURCE_CONTROLLER_LOCALHOST. */
  artifactHost: string | undefined;
}

/** The only place that reads the command line and the environment. */
export function parseOptions(argv: string[], env: NodeJS.ProcessEnv): Options {
  const command = new Command(CONTROLLER_NAME)
    .description('Deploys the Bicep files of Flux sources to Radius.')
    .version(manifest.version)
    .option('--kubeconfig <file>', "the cluster (default: $KUBECONFIG, ~/.kube/config or the pod's account)")
    .option('--radius-url <url>', "Radius's base URL (default: through the Kubernetes API server)", httpUrl)
    .option(
      '--events-addr <url>',
      "notification-controller's URL (default: no alerts)",
      (text) => text && httpUrl(text),
    )
    .option('--bicep-path <file>', 'the Bicep executable', 'bicep')
    .option(
      '--cluster-id <id>',
      'names this cluster in owner tags (default: the UID of kube-system)',
      clusterId,
    )
    .option('--concurrent <count>', 'how many releases are reconciled at once', integerIn(1, 1000), 4)
    .addOption(addressOption('--metrics-addr <address>', 'where metrics are served', ':8080'))
    .addOption(addressOption('--health-addr <address>', 'where /healthz and /readyz are served', ':9440'))
    .addOption(
      new Option('--log-level <level>', 'how much is logged')
        .choices(['debug', 'info', 'error'])
        .default('info'),
    )
    .addOption(durationOption('--min-retry-delay <duration>', 'the first delay after a failure', '750ms'))
    .addOption(durationOption('--max-retry-delay <duration>', 'the longest delay after a failure', '15m'))
    .addOption(durationOption('--requeue-dependency <duration>', 'the longest delay while waiting', '30s'))
    .option('--interval-jitter-percentage <percent>', 'how far intervals are spread', integerIn(0, 99), 5)
    .addOption(
      durationOption(
        '--graceful-shutdown-timeout <duration>',
        'how long runs may go on after SIGTERM',
        '45s',
      ),
    )
    .option(
      '--artifact-cache-size <MiB>',
      'how much disk unused artifacts may take',
      integerIn(0, 1_000_000),
      512,
    )
    .parse(argv);
  return {
    ...command.opts<Options>(),
    namespace: nonEmpty(env.RUNTIME_NAMESPACE) ?? DEFAULT_NAMESPACE,
    typesPath: nonEmpty(env.FLUX_RADIUS_TYPES),
    artifactHost: nonEmpty(env.SOURCE_CONTROLLER_LOCALHOST),
  };
}

function nonEmpty(value: string | undefined): string | undefined {
  return value === '' ? undefined : value;
}

function durationOption(flags: string, description: string, initial: string): Option {
  const parse = (text: string): number => {
    try {
      return parseDuration(text);
    } catch (error) {
      throw new InvalidArgumentError(errorMessage(error));
    }
  };
  return new Option(flags, description)
    .argParser(parse)
    .default(parse(initial), formatDuration(parse(initial)));
}

function addressOption(flags: string, description: string, initial: string): Option {
  const parse = (text: string): ListenAddress => {
    const [, host, port] = /^\[?(.*?)\]?:(\d{1,5})$/.exec(text) ?? [];
    if (port === undefined || Number(port) > 65535)
      throw new InvalidArgumentError('Write it like :8080 or 127.0.0.1:8080.');
    return { host: nonEmpty(host), port: Number(port) };
  };
  return new Option(flags, description).argParser(parse).default(parse(initial), initial);
}

function integerIn(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

function httpUrl(text: string): string {
  if (/^https?:$/.test(URL.parse(text)?.protocol ?? '')) return text;
  throw new InvalidArgumentError('Give an http or https URL.');
}

function clusterId(text: string): string {
  if (/^[\w.-]+$/.test(text)) return text;
  throw new InvalidArgumentError('Use letters, digits, dots and hyphens.');
}
