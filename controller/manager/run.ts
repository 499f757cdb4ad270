import { setMaxListeners } from 'node:events';
import { hostname } from 'node:os';
import { loadIdentity } from '../../release/identity.ts';
import { Remotes, routeOf } from '../../release/remotes.ts';
import { trustOf } from '../../release/trust.ts';
import { CONTROLLER_NAME } from '../../api/names.ts';
import type { Targeting } from '../../api/target.ts';
import { openCompiler, warmUp } from '../../pkg/bicep/open-compiler.ts';
import { ArtifactCache } from '../../pkg/flux/artifact-cache.ts';
import { Notifier } from '../../pkg/flux/notifier.ts';
import { fenced, plainTransport } from '../../pkg/http/transport.ts';
import { KubeClient } from '../../pkg/kube/client.ts';
import { KubeConnection } from '../../pkg/kube/connection.ts';
import { type ObjectName, parseObjectKey } from '../../pkg/kube/objects.ts';
import { RadiusClient } from '../../pkg/radius/client/client.ts';
import { AGGREGATED_PATH } from '../../pkg/radius/paths.ts';
import { EventRecorder } from '../../pkg/runtime/event-recorder.ts';
import { WorkQueue } from '../../pkg/runtime/queue.ts';
import { createScratch, removeAbandonedScratch } from '../../pkg/base/scratch.ts';
import { errorMessage } from '../../pkg/base/thrown.ts';
import { unlessAborted, withDeadline } from '../../pkg/base/time.ts';
import { bundleRolloutQueue } from '../bundle-rollout.ts';
import { reconcileCredential } from '../credential/reconcile.ts';
import { connectCredentialTriggers } from '../credential/triggers.ts';
import { reconcilePolicy } from '../policy/reconcile.ts';
import { connectPolicyTriggers } from '../policy/triggers.ts';
import { bicepNotes, logConfinement } from './confinement.ts';
import { serve } from './endpoints.ts';
import { leadershipOf } from './leadership.ts';
import type { Logger } from './logger.ts';
import { Metrics } from './metrics.ts';
import type { Options } from './options.ts';
import { rateLimited } from './rate-limit.ts';
import { Polls } from '../watch/polls.ts';
import { Readers } from '../watch/readers.ts';
import { Patience } from '../release/patience.ts';
import { reconcileRelease } from '../release/reconcile.ts';
import type { Services } from './services.ts';
import { UninstallWatch } from '../uninstall/finalizers.ts';
import { connectTriggers } from '../watch/triggers.ts';
import { Watches } from '../watch/watches.ts';

const CACHED_ARTIFACT_FILES = 200_000;
const FLUSH_MS = 5000;
const FREE_FINALIZERS_MS = 10_000;

/** Wires the controller together and runs it until `stop` aborts. */
export async function runController(options: Options, log: Logger, stop: AbortSignal): Promise<void> {
  // Every request of a reconcile listens to its one signal.
  setMaxListeners(0);
  await using resources = new AsyncDisposableStack();
  const lifetime = resources.adopt(new AbortController(), (controller) =>
    controller.abort(new Error('shutting down')),
  );

  const connection = resources.adopt(new KubeConnection(options), (open) => open.close());
  const unfenced = new KubeClient(connection, CONTROLLER_NAME);
  const leadership = leadershipOf(options, unfenced, log, () => bicepNotes(compiler));
  const mayWrite = (): boolean => leadership.isLeader;
  const kube = new KubeClient(rateLimited(fenced(connection, mayWrite), options), CONTROLLER_NAME);
  const watches = new Watches(kube, options, log);
  const uninstall = new UninstallWatch(unfenced, options.namespace, log);
  const queueFor = (
    objects: { get(name: ObjectName): Targeting | undefined },
    reconcile: typeof reconcileRelease,
  ): WorkQueue =>
    new WorkQueue({
      concurrency: options.concurrent,
      backoff: { minMs: options.minRetryDelay, maxMs: options.maxRetryDelay },
      run: (key, ...turn) => reconcile(parseObjectKey(key), services, ...turn),
      // A cluster that does not answer holds up only its own objects.
      laneOf(key) {
        const object = objects.get(parseObjectKey(key));
        return object ? routeOf(object) : '';
      },
      onError: (key, error) =>
        log.error({ ...parseObjectKey(key), error: errorMessage(error) }, 'Reconciler error'),
    });
  const queue = queueFor(watches.releases, reconcileRelease);
  const credentialQueue = queueFor(watches.credentials, reconcileCredential);
  const metrics = new Metrics({
    objects: () =>
      [...watches.releases.values(), ...watches.credentials.values()].filter(
        (each) => mayWrite() && watches.serves(each),
      ),
    queue: () => queue,
  });
  const readers = new Readers((key, cause) => queue.add(key, cause));
  connectTriggers(watches, queue, readers);
  connectCredentialTriggers(watches, (key) => credentialQueue.add(key));
  const policyQueue = new WorkQueue({
    concurrency: 1,
    backoff: { minMs: options.minRetryDelay, maxMs: options.maxRetryDelay },
    run: (name, signal) => reconcilePolicy(name, services, signal),
    onError: (name, error) => log.error({ name, error: errorMessage(error) }, 'Reconciler error'),
  });
  connectPolicyTriggers(watches, {
    release: (key, cause) => queue.add(key, cause),
    policy: (name) => policyQueue.add(name),
  });
  const queues = [queue, credentialQueue, policyQueue, bundleRolloutQueue(watches, kube, log)];
  const stopQueues = (graceMs: number): Promise<unknown> =>
    Promise.all(queues.map((each) => each.stop(graceMs)));

  let isReady = false;
  const { registry } = metrics;
  resources.use(
    await serve(options.metricsAddr, {
      '/metrics': async () => ({
        status: 200,
        body: await registry.metrics(),
        contentType: registry.contentType,
      }),
    }),
  );
  resources.use(
    await serve(options.healthAddr, {
      '/healthz': () => ({ status: 200, body: 'ok' }),
      '/readyz': () => (isReady ? { status: 200, body: 'ok' } : { status: 503, body: 'starting' }),
    }),
  );

  await removeAbandonedScratch(CONTROLLER_NAME);
  const { path: folder } = resources.use(await createScratch(CONTROLLER_NAME));
  const compiler = resources.use(
    await openCompiler({ ...options, folder, onLookup: (hit) => metrics.lookup('compile', hit) }),
  );
  const [identity] = await unlessAborted(
    Promise.all([
      // The watches retry until the API server answers, so they go first.
      watches.start(lifetime.signal).then(async () => {
        await uninstall.start(lifetime.signal);
        return loadIdentity(unfenced, options, lifetime.signal);
      }),
      warmUp(compiler, options.typesPath !== undefined, lifetime.signal),
    ]),
    stop,
  );
  logConfinement(compiler.confinement, log);

  const direct =
    options.radiusUrl === undefined
      ? undefined
      : resources.adopt(plainTransport(options.radiusUrl), (open) => open.close());
  const logError = (message: string) => (error: unknown) =>
    log.error({ error: errorMessage(error) }, message);
  const onRequest = metrics.request.bind(metrics);
  const services: Services = {
    options,
    identity,
    kube,
    watches,
    compiler,
    metrics,
    log,
    limits: options.limits,
    releases: () => Promise.resolve([...watches.releases.values()]),
    readers,
    polls: new Polls(readers, lifetime.signal),
    patience: new Patience(),
    uninstall,
    rollouts: watches.rollouts,
    trust: trustOf(options, options.namespace),
    remotes: new Remotes({
      ...options,
      kube,
      mayWrite,
      onRequest,
      versionOf: ({ kind }, name) => watches.data.get(kind)?.get(name)?.metadata.resourceVersion,
    }),
    radius: new RadiusClient({
      transport: fenced(direct ?? connection, mayWrite),
      pathPrefix: direct ? '' : AGGREGATED_PATH,
      onRequest,
    }),
    artifacts: new ArtifactCache({
      folder,
      maxBytes: options.artifactCacheSize * 1024 * 1024,
      maxFiles: CACHED_ARTIFACT_FILES,
      retries: options.httpRetry,
      limits: options.limits,
      signal: lifetime.signal,
      onLookup: (hit) => metrics.lookup('artifact', hit),
    }),
    events: new EventRecorder(kube, CONTROLLER_NAME, logError('an event was not recorded'), lifetime.signal),
    notifier: options.eventsAddr
      ? new Notifier({
          url: options.eventsAddr,
          controller: CONTROLLER_NAME,
          instance: hostname(),
          onError: logError('an alert was not delivered'),
          signal: lifetime.signal,
        })
      : undefined,
  };

  // A replica that waits for the Lease is ready too, or no rolling update could finish.
  isReady = true;
  log.info({ clusterId: identity.clusterId }, 'Started');
  await leadership.win(stop);
  if (options.enableLeaderElection) log.info('Leading');
  for (const each of queues) each.start();
  const deposed = leadership.hold(lifetime.signal).then(() => stopQueues(0));
  const isDeposed = await unlessAborted(deposed, stop).then(
    () => true,
    () => false,
  );
  if (isDeposed) throw new Error('it has lost the Lease, and another replica may be leading');

  log.info({ running: queue.active }, 'Stopping');
  await Promise.all([
    stopQueues(options.gracefulShutdownTimeout),
    uninstall.beforeExit(AbortSignal.timeout(FREE_FINALIZERS_MS)),
  ]);
  const flushed = Promise.all([services.events.flush(), services.notifier?.flush()]);
  const finish = (work: (signal: AbortSignal) => Promise<unknown>): Promise<unknown> =>
    withDeadline(FLUSH_MS, lifetime.signal, work).catch(() => undefined);
  await finish((signal) => unlessAborted(flushed, signal));
  if (options.leaderElectionReleaseOnCancel) await finish((signal) => leadership.resign(signal));
  // Before the connections close under the watches.
  lifetime.abort(new Error('shutting down'));
}
