import type { Compiler } from '../pkg/bicep/compiler.ts';
import type { ArtifactCache } from '../pkg/flux/artifact-cache.ts';
import type { Notifier } from '../pkg/flux/notifier.ts';
import type { KubeClient } from '../pkg/kube/client.ts';
import type { RadiusApi } from '../pkg/radius/api.ts';
import type { EventRecorder } from '../pkg/runtime/event-recorder.ts';
import type { Identity } from './identity.ts';
import type { Logger } from './logger.ts';
import type { Metrics } from './metrics.ts';
import type { Options } from './options.ts';
import type { Watches } from './watches.ts';

/** What every reconcile works with. */
export interface Services {
  options: Options;
  identity: Identity;
  kube: KubeClient;
  watches: Watches;
  radius: RadiusApi;
  artifacts: ArtifactCache;
  compiler: Compiler;
  events: EventRecorder;
  /** Absent without --events-addr. */
  notifier: Notifier | undefined;
  metrics: Metrics;
  log: Logger;
}
