import type { RadiusRelease } from '../../api/release.ts';
import type { Services } from '../../controller/manager/services.ts';
import { reconcileRelease } from '../../controller/release/reconcile.ts';
import { errorMessage } from '../../pkg/base/thrown.ts';
import { servicesOf } from './services.ts';
import { RELEASES } from './stand-ins/api-server.ts';
import type { Happening, World } from './world.ts';

interface Process {
  death: AbortController;
  shutdown: AbortController;
  services: (release: string) => Services;
}

const RETRY_MS = 750;

/**
 * Runs the real reconciler in place of the manager. A release runs when an input changes or it asks for an
 * immediate requeue, and retries once. Further retries and intervals come only from `wake`, so that it comes to rest.
 */
export class Controller {
  readonly #world: World;
  readonly #running = new Set<string>();
  readonly #queued = new Set<string>();
  readonly #retries = new Map<string, NodeJS.Timeout>();
  #process: Process;
  #isStopped = false;

  constructor(world: World) {
    this.#world = world;
    this.#process = this.#newProcess();
    world.listen((happening) => this.#trigger(happening));
  }

  get isBusy(): boolean {
    return this.#running.size + this.#retries.size > 0;
  }

  wake(name: string, isRetry = false): void {
    clearTimeout(this.#retries.get(name));
    this.#retries.delete(name);
    const release = this.#world.release(name);
    if (release === undefined || this.#isStopped) return;
    if (this.#running.has(name) || this.#process.shutdown.signal.aborted) this.#queued.add(name);
    else void this.#run(release, isRetry);
  }

  wakeAll(): void {
    for (const { metadata } of this.#world.api.releases()) this.wake(metadata.name);
  }

  /** After a shutdown the runs may still store their status, and after a crash they cannot. A new process follows. */
  restart(how: 'crash' | 'shutdown'): void {
    if (how === 'crash') this.#process.death.abort(new Error('killed'));
    this.#process.shutdown.abort(new Error('shutting down'));
    this.#startIfEnded();
  }

  stop(): void {
    this.#isStopped = true;
    for (const name of this.#retries.keys()) this.wake(name);
    this.restart('crash');
  }

  #startIfEnded(): void {
    if (this.#running.size > 0 || !this.#process.shutdown.signal.aborted) return;
    this.#process = this.#newProcess();
    this.#queued.clear();
    this.wakeAll();
  }

  #newProcess(): Process {
    const death = new AbortController();
    const services = servicesOf(this.#world, death.signal, (key) => this.wake(key.split('/')[1] ?? ''));
    return { death, shutdown: new AbortController(), services };
  }

  async #run({ metadata: { namespace, name } }: RadiusRelease, isRetry: boolean): Promise<void> {
    const { services, shutdown } = this.#process;
    this.#running.add(name);
    this.#world.tell({ kind: 'run started', release: name });
    const next = await reconcileRelease({ namespace, name }, services(name), shutdown.signal).catch(
      (error: unknown) =>
        this.#world.tell({ kind: 'published', text: `Reconciler error: ${errorMessage(error)}` }),
    );
    const isDue = this.#queued.delete(name) || (next?.kind === 'after' && next.ms < RETRY_MS);
    const isComplete = next !== undefined && !shutdown.signal.aborted && !isDue;
    this.#world.tell({ kind: 'run ended', release: name, isComplete });
    this.#running.delete(name);
    if (shutdown.signal.aborted) this.#startIfEnded();
    else if (isDue) this.wake(name);
    else if (!isRetry && (next?.kind ?? 'backoff') === 'backoff')
      this.#retries.set(
        name,
        setTimeout(() => this.wake(name, true), RETRY_MS),
      );
  }

  #trigger(happening: Happening): void {
    if (happening.kind !== 'object') return;
    const { plural, before, after } = happening;
    if (plural === 'gitrepositories' || after?.metadata.name === 'values') this.wakeAll();
    if (plural !== RELEASES || after === undefined) return;
    const [earlier, release] = [before as RadiusRelease | undefined, after as RadiusRelease];
    const { name, generation, annotations } = release.metadata;
    if (generation !== earlier?.metadata.generation || annotations !== earlier?.metadata.annotations)
      this.wake(name);
    if (release.status?.lastAppliedRevision === earlier?.status?.lastAppliedRevision) return;
    for (const { metadata, spec } of this.#world.api.releases())
      if (spec.dependsOn?.some((dependency) => dependency.name === name)) this.wake(metadata.name);
  }
}
