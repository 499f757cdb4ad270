/** Resolves after `ms`, or rejects with the signal's reason. Unlike Node's own, it obeys fake timers. */
export function sleep(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const abort = (): void => {
      clearTimeout(timer);
      reject(signal.reason as Error);
    };
    const timer = setTimeout(() => {
      signal.removeEventListener('abort', abort);
      resolve();
    }, timerDelay(ms));
    signal.addEventListener('abort', abort, { once: true });
  });
}

/** Node fires a timer of more than 24.8 days at once, so longer delays are capped. */
export function timerDelay(ms: number): number {
  return Math.min(Math.ceil(ms), 2 ** 31 - 1);
}

/** Runs `work` with a signal that also aborts after `ms`, and leaves no timer behind. */
export async function withDeadline<T>(
  ms: number,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(new DeadlineExceeded(ms)), timerDelay(ms));
  try {
    return await work(AbortSignal.any([signal, deadline.signal]));
  } catch (error) {
    throw deadline.signal.aborted && !signal.aborted ? deadline.signal.reason : error;
  } finally {
    clearTimeout(timer);
  }
}

export class DeadlineExceeded extends Error {
  readonly ms: number;

  constructor(ms: number) {
    super(`no answer within ${ms / 1000} s`);
    this.ms = ms;
  }
}

/** Stops waiting for work that others share, without stopping the work. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason as Error);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

export interface Backoff {
  minMs: number;
  maxMs: number;
}

/** The delay after `failures` earlier failures in a row. */
export function backoffDelay(backoff: Backoff, failures: number): number {
  return Math.min(backoff.minMs * 2 ** failures, backoff.maxMs);
}

/** Spreads `ms` by up to `fraction` either way, so that things started together drift apart. */
export function jitter(ms: number, fraction: number): number {
  return ms * (1 + fraction * (2 * Math.random() - 1));
}

/** RFC 3339 in whole seconds, as Kubernetes stores times. */
export function timestamp(time: Date): string {
  return time.toISOString().replace(/\.\d+Z$/, 'Z');
}
