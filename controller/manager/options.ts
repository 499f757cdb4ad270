import { Command, Option } from 'commander';
import { CONTROLLER_NAME, DEFAULT_NAMESPACE } from '../../api/names.ts';
import manifest from '../../package.json' with { type: 'json' };
import type { Limits } from '../../pkg/base/limits.ts';
import { addBicepFlags, type BicepFlags } from './flags/bicep.ts';
import { addElectionFlags, checkElectionFlags, type ElectionFlags } from './flags/election.ts';
import { type FeatureGates, featureGatesOption } from './flags/feature-gates.ts';
import { addLimitFlags, readLimits } from './flags/limits.ts';
import {
  addressOption,
  clusterId,
  durationOption,
  httpUrl,
  integerIn,
  type ListenAddress,
  nonEmpty,
  positiveNumber,
} from './flags/parsers.ts';
import { addScopeFlags, type ScopeFlags } from './flags/scope.ts';
import { LOG_ENCODINGS, LOG_LEVELS, type LogFlags } from './logger.ts';
import type { RateFlags } from './rate-limit.ts';

export interface Options extends BicepFlags, ElectionFlags, LogFlags, RateFlags, ScopeFlags {
  limits: Limits;
  kubeconfig?: string;
  radiusUrl?: string;
  eventsAddr?: string;
  clusterId?: string;
  concurrent: number;
  metricsAddr: ListenAddress;
  healthAddr: ListenAddress;
  featureGates: FeatureGates;
  minRetryDelay: number;
  maxRetryDelay: number;
  requeueDependency: number;
  intervalJitterPercentage: number;
  gracefulShutdownTimeout: number;
  artifactCacheSize: number;
  httpRetry: number;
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
    .option(
      '--cluster-id <id>',
      'names this cluster in owner tags (default: the UID of kube-system)',
      clusterId,
    )
    .option(
      '--concurrent <count>',
      'how many releases of one Radius are reconciled at once',
      integerIn(1, 1000),
      4,
    )
    .addOption(addressOption('--metrics-addr <address>', 'where metrics are served', ':8080'))
    .addOption(addressOption('--health-addr <address>', 'where /healthz and /readyz are served', ':9440'))
    .addOption(new Option('--log-level <level>', 'how much is logged').choices(LOG_LEVELS).default('info'))
    .addOption(
      new Option('--log-encoding <format>', 'how the log is written').choices(LOG_ENCODINGS).default('json'),
    )
    .addOption(featureGatesOption())
    .option(
      '--kube-api-qps <rate>',
      'the most requests to Kubernetes in a second (default: no limit)',
      positiveNumber,
    )
    .option(
      '--kube-api-burst <count>',
      'how many may go at once, above that rate',
      integerIn(1, 1_000_000),
      300,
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
    .option(
      '--http-retry <count>',
      'how often a failed download is repeated within a run',
      integerIn(0, 1000),
      0,
    );
  addScopeFlags(command);
  addElectionFlags(command);
  addBicepFlags(command);
  addLimitFlags(command);
  checkElectionFlags(command.parse(argv));
  return {
    ...command.opts<Options>(),
    limits: readLimits(command),
    namespace: nonEmpty(env.RUNTIME_NAMESPACE) ?? DEFAULT_NAMESPACE,
    typesPath: nonEmpty(env.FLUX_RADIUS_TYPES),
    artifactHost: nonEmpty(env.SOURCE_CONTROLLER_LOCALHOST),
  };
}
