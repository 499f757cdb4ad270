import type { RadiusRelease } from '../../api/release.ts';
import type { Services } from '../../controller/manager/services.ts';
import { connectPolicyTriggers } from '../../controller/policy/triggers.ts';
import { reconcileRelease } from '../../controller/release/reconcile.ts';
import { Readers } from '../../controller/watch/readers.ts';
import { connectTriggers } from '../../controller/watch/triggers.ts';
import { errorMessage } from '../../pkg/base/thrown.ts';
import { servicesOf } from './services.ts';
import { watchesOf } from './watches.ts';
import type { World } from './world.ts';

interface Process {
  death: AbortController;
  shutdown: AbortController;
  services: (release: string) => Services;
  start: () => void;
}

const RETRY_MS = 750;

/**
 * Runs the real reconciler and triggers in place of the manager. A release runs when it is triggered or it asks for an
 * immediate requeue, and retries once. Further retries and intervals come only from `wake`, so that it comes to rest.
 */
export class Controller {
  readonly #world: World;
  readonly #running = new Set<string>();
  /** The releases whose present run has come to a verdict. One that ends in a brief wait comes to none. */
  readonly #judged = new Set<string>();
  /** The releases whose last run has ended in a brief wait, so that their verdict is still to come. */
  readonly #patient = new Set<string>();
  readonly #queued = new Set<string>();
  readonly #retries = new Map<string, NodeJS.Timeout>();
  #process: Process;
  #isStopped = false;

  constructor(world: World) {
    this.#world = world;
    this.#process = this.#newProcess();
  }

  get isBusy(): boolean {
    return this.#running.size + this.#retries.size > 0;
  }

  get owesVerdict(): boolean {
    return [...this.#patient].some((name) => this.#world.release(name) !== undefined);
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
    this.#process.start();
  }

  #newProcess(): Process {
    const [death, shutdown] = [new AbortController(), new AbortController()];
    const add = (key: string): void => this.wake(key.split('/')[1] ?? '');
    const { watches, start } = watchesOf(this.#world, shutdown.signal);
    const readers = new Readers(add);
    connectTriggers(watches, { add, addRoutine: add, cancel: () => undefined }, readers);
    connectPolicyTriggers(watches, { release: add, policy: () => undefined });
    const services = servicesOf(this.#world, death.signal, { watches, readers }, (name) =>
      this.#judged.add(name),
    );
    return { death, shutdown, start, services };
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
    const isJudged = this.#judged.delete(name);
    if (!isJudged && next?.kind === 'backoff') this.#patient.add(name);
    else this.#patient.delete(name);
    const isComplete = isJudged && next !== undefined && !shutdown.signal.aborted && !isDue;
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
}
