import { setMaxListeners } from 'node:events';
import { hostname } from 'node:os';
import { loadIdentity } from '../api/meaning/identity.ts';
import { CONTROLLER_NAME } from '../api/names.ts';
import { openCompiler, warmUp } from '../pkg/bicep/open-compiler.ts';
import { ArtifactCache } from '../pkg/flux/artifact-cache.ts';
import { Notifier } from '../pkg/flux/notifier.ts';
import { plainTransport } from '../pkg/http/transport.ts';
import { KubeClient } from '../pkg/kube/client.ts';
import { KubeConnection } from '../pkg/kube/connection.ts';
import { parseObjectKey } from '../pkg/kube/objects.ts';
import { AGGREGATED_PATH, RadiusClient } from '../pkg/radius/client.ts';
import { EventRecorder } from '../pkg/runtime/event-recorder.ts';
import { WorkQueue } from '../pkg/runtime/queue.ts';
import { createScratch, removeAbandonedScratch } from '../pkg/runtime/scratch.ts';
import { errorMessage } from '../pkg/runtime/thrown.ts';
import { unlessAborted, withDeadline } from '../pkg/runtime/time.ts';
import { serve } from './endpoints.ts';
import type { Logger } from './logger.ts';
import { Metrics } from './metrics.ts';
import type { Options } from './options.ts';
import { Readers } from './readers.ts';
import { reconcileRelease } from './release/reconcile.ts';
import type { Services } from './services.ts';
import { connectTriggers } from './triggers.ts';
import { Watches } from './watches.ts';

const CACHED_ARTIFACT_FILES = 200_000;
const FLUSH_MS = 5000;

/** Wires the controller together and runs it until `stop` aborts. */
export async function runController(options: Options, log: Logger, stop: AbortSignal): Promise<void> {
  // Every request of a reconcile listens to its one signal.
  setMaxListeners(0);
  await using resources = new AsyncDisposableStack();
  const lifetime = resources.adopt(new AbortController(), (controller) =>
    controller.abort(new Error('shutting down')),
  );

  const connection = resources.adopt(new KubeConnection(options), (open) => open.close());
  const kube = new KubeClient(connection, CONTROLLER_NAME);
  const watches = new Watches(kube, log);
  const queue = new WorkQueue({
    concurrency: options.concurrent,
    backoff: { minMs: options.minRetryDelay, maxMs: options.maxRetryDelay },
    run: (key, signal) => reconcileRelease(parseObjectKey(key), services, signal),
    onError: (key, error) =>
      log.error({ ...parseObjectKey(key), error: errorMessage(error) }, 'Reconciler error'),
  });
  const metrics = new Metrics({ releases: () => watches.releases.values(), queue: () => queue });
  connectTriggers(watches, (key) => queue.add(key));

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
      watches.start(lifetime.signal).then(() => loadIdentity(kube, options, lifetime.signal)),
      warmUp(compiler, options.typesPath !== undefined, lifetime.signal),
    ]),
    stop,
  );

  const direct =
    options.radiusUrl === undefined
      ? undefined
      : resources.adopt(plainTransport(options.radiusUrl), (open) => open.close());
  const logError = (message: string) => (error: unknown) =>
    log.error({ error: errorMessage(error) }, message);
  const services: Services = {
    ...{ options, identity, kube, watches, compiler, metrics, log },
    limits: options.limits,
    releases: () => Promise.resolve([...watches.releases.values()]),
    readers: new Readers((key) => queue.add(key)),
    radius: new RadiusClient({
      transport: direct ?? connection,
      pathPrefix: direct ? '' : AGGREGATED_PATH,
      onRequest: (method, status, seconds) => metrics.request(method, status, seconds),
    }),
    artifacts: new ArtifactCache({
      folder,
      maxBytes: options.artifactCacheSize * 1024 * 1024,
      maxFiles: CACHED_ARTIFACT_FILES,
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

  queue.start();
  isReady = true;
  log.info({ clusterId: identity.clusterId }, 'Started');
  await unlessAborted(new Promise<never>(() => undefined), stop).catch(() => undefined);

  log.info({ running: queue.active }, 'Stopping');
  await queue.stop(options.gracefulShutdownTimeout);
  const flushed = Promise.all([services.events.flush(), services.notifier?.flush()]);
  await withDeadline(FLUSH_MS, lifetime.signal, (signal) => unlessAborted(flushed, signal)).catch(
    () => undefined,
  );
  // Before the connections close under the watches.
  lifetime.abort(new Error('shutting down'));
}
