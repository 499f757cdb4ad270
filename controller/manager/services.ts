import type { World } from '../../release/world.ts';
import type { ArtifactCache } from '../../pkg/flux/artifact-cache.ts';
import type { Notifier } from '../../pkg/flux/notifier.ts';
import type { EventRecorder } from '../../pkg/runtime/event-recorder.ts';
import type { Logger } from './logger.ts';
import type { Metrics } from './metrics.ts';
import type { Options } from './options.ts';
import type { Patience } from '../release/patience.ts';
import type { Polls } from '../watch/polls.ts';
import type { Readers } from '../watch/readers.ts';
import type { Watches } from '../watch/watches.ts';

/** What every reconcile works with. */
export interface Services extends World {
  options: Options;
  watches: Watches;
  readers: Readers;
  polls: Polls;
  patience: Patience;
  uninstall: { isRemoving(namespace: string): boolean };
  artifacts: ArtifactCache;
  events: EventRecorder;
  /** Absent without --events-addr. */
  notifier: Notifier | undefined;
  metrics: Metrics;
  log: Logger;
}
