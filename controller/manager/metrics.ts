import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from '@prometheus-io/client';
import type { RadiusCredential } from '../../api/credential.ts';
import { RADIUS_RELEASE } from '../../api/names.ts';
import { ConditionType } from '../../api/reasons.ts';
import { isRelease, type RadiusRelease, readyCondition } from '../../api/release.ts';
import type { ObjectName } from '../../pkg/kube/objects.ts';
import type { Change } from '../../pkg/deploy/inventory/journal.ts';

export type Stage = 'sources' | 'render' | 'deploy' | 'verify' | 'prune';

/** What is read at the time of a scrape. */
export interface Gauges {
  objects(): Iterable<RadiusRelease | RadiusCredential>;
  queue(): { depth: number; active: number };
}

const controller = RADIUS_RELEASE.kind.toLowerCase();
const OBJECT_LABELS = ['kind', 'name', 'namespace'];
const SECONDS = [0.01, 0.05, 0.25, 1, 5, 30, 120, 900];

/** Flux's and controller-runtime's names where they have one, so that their dashboards work. */
export class Metrics {
  readonly registry = new Registry();
  readonly #objectSeconds = this.#histogram(
    'gotk_reconcile_duration_seconds',
    'Time to reconcile a release.',
    OBJECT_LABELS,
  );
  readonly #seconds = this.#histogram('controller_runtime_reconcile_time_seconds', 'Time to reconcile.', [
    'controller',
  ]);
  readonly #reconciles = this.#counter('controller_runtime_reconcile_total', 'Reconciles.', [
    'controller',
    'result',
  ]);
  readonly #errors = this.#counter('controller_runtime_reconcile_errors_total', 'Reconciles that failed.', [
    'controller',
  ]);
  readonly #stageSeconds = this.#histogram('flux_radius_stage_duration_seconds', 'Time in each stage.', [
    'stage',
  ]);
  readonly #lookups = this.#counter('flux_radius_cache_lookups_total', 'Cache lookups.', ['cache', 'result']);
  readonly #requests = this.#counter(
    'flux_radius_requests_total',
    'Requests to Radius; code 0 had no answer.',
    ['method', 'code'],
  );
  readonly #requestSeconds = this.#histogram(
    'flux_radius_request_duration_seconds',
    'Time for Radius to answer.',
    ['method'],
  );
  readonly #changes = this.#counter('flux_radius_resource_changes_total', 'Changes to resources.', [
    'action',
  ]);

  constructor(gauges: Gauges) {
    collectDefaultMetrics({ register: this.registry });
    this.#gauge('workqueue_depth', 'Releases that wait for a worker.', ['name'], (gauge) => {
      gauge.set({ name: controller }, gauges.queue().depth);
    });
    this.#gauge(
      'controller_runtime_active_workers',
      'Releases being reconciled.',
      ['controller'],
      (gauge) => {
        gauge.set({ controller }, gauges.queue().active);
      },
    );
    this.#gauge('gotk_suspend_status', 'Whether a release is suspended.', OBJECT_LABELS, (gauge) => {
      for (const { metadata, spec, kind } of gauges.objects())
        gauge.set(labelsOf(metadata, kind), spec.suspend ? 1 : 0);
    });
    this.#gauge(
      'flux_radius_held_version',
      'The version that rollbackTo holds, or 0.',
      OBJECT_LABELS,
      (gauge) => {
        for (const object of gauges.objects())
          if (isRelease(object)) gauge.set(labelsOf(object.metadata), object.spec.rollbackTo ?? 0);
      },
    );
    this.#gauge(
      'gotk_reconcile_condition',
      'The Ready condition.',
      [...OBJECT_LABELS, 'type', 'status'],
      (gauge) => {
        for (const object of gauges.objects()) {
          const current = readyCondition(object)?.status ?? 'Unknown';
          for (const status of ['True', 'False', 'Unknown']) {
            gauge.set(
              { ...labelsOf(object.metadata, object.kind), type: ConditionType.Ready, status },
              status === current ? 1 : 0,
            );
          }
        }
      },
    );
  }

  reconciled(
    name: ObjectName,
    result: 'success' | 'requeue_after' | 'error',
    seconds: number,
    changes: Change[],
    kind = RADIUS_RELEASE.kind,
  ): void {
    const controller = kind.toLowerCase();
    this.#objectSeconds.observe(labelsOf(name, kind), seconds);
    this.#seconds.observe({ controller }, seconds);
    this.#reconciles.inc({ controller, result });
    this.#errors.inc({ controller }, result === 'error' ? 1 : 0);
    this.changed(changes);
  }

  changed(changes: Change[]): void {
    for (const { action } of changes) this.#changes.inc({ action });
  }

  forget(name: ObjectName, kind = RADIUS_RELEASE.kind): void {
    this.#objectSeconds.remove(labelsOf(name, kind));
  }

  async stage<T>(stage: Stage, work: () => Promise<T>): Promise<T> {
    const stop = this.#stageSeconds.startTimer({ stage });
    try {
      return await work();
    } finally {
      stop();
    }
  }

  lookup(cache: 'artifact' | 'compile', hit: boolean): void {
    this.#lookups.inc({ cache, result: hit ? 'hit' : 'miss' });
  }

  request(method: string, code: number, seconds: number): void {
    this.#requests.inc({ method, code });
    this.#requestSeconds.observe({ method }, seconds);
  }

  #histogram(name: string, help: string, labelNames: string[]): Histogram<string> {
    return new Histogram({ name, help, labelNames, buckets: SECONDS, registers: [this.registry] });
  }

  #counter(name: string, help: string, labelNames: string[]): Counter<string> {
    return new Counter({ name, help, labelNames, registers: [this.registry] });
  }

  #gauge(name: string, help: string, labelNames: string[], fill: (gauge: Gauge<string>) => void): void {
    const gauge: Gauge<string> = new Gauge({
      name,
      help,
      labelNames,
      registers: [this.registry],
      collect: () => {
        gauge.reset();
        fill(gauge);
      },
    });
  }
}

function labelsOf({ name, namespace = '' }: ObjectName, kind = RADIUS_RELEASE.kind): Record<string, string> {
  return { kind, name, namespace };
}
