import { setImmediate } from 'node:timers/promises';
import { Gunzip, Gzip } from 'node:zlib';
import { install } from '@sinonjs/fake-timers';

/** Virtual time. It moves one timer at a time, and only when nothing else can run, so a history always replays alike. */
export class Clock implements Disposable {
  readonly #timers = install({
    now: Date.UTC(2030, 0),
    toFake: ['Date', 'setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'],
  });
  /** The history is compressed on another thread, and time must stand still until that has ended. */
  readonly #compressions = new Set<Promise<unknown>>();

  constructor() {
    const compressions = this.#compressions;
    for (const { prototype } of [Gzip, Gunzip]) {
      Reflect.set(prototype, 'end', function (this: Gzip, bytes: Buffer): Gzip {
        const closed = new Promise((resolve) => this.once('close', resolve));
        compressions.add(closed);
        void closed.then(() => compressions.delete(closed));
        return (Object.getPrototypeOf(prototype) as Gzip).end.call(this, bytes, 'utf8');
      });
    }
  }

  /** Lets time pass until the condition holds, or nothing is left to happen. */
  async until(condition: () => boolean): Promise<void> {
    await this.#rest();
    while (!condition() && this.#timers.countTimers() > 0) {
      this.#timers.next();
      await this.#rest();
    }
  }

  pass(ms: number): Promise<void> {
    let hasPassed = false;
    setTimeout(() => (hasPassed = true), ms);
    return this.until(() => hasPassed);
  }

  async #rest(): Promise<void> {
    do {
      if (this.#compressions.size > 0) await Promise.all(this.#compressions);
      await setImmediate();
    } while (this.#compressions.size > 0 || process.getActiveResourcesInfo().includes('Immediate'));
  }

  [Symbol.dispose](): void {
    this.#timers.uninstall();
    for (const { prototype } of [Gzip, Gunzip]) Reflect.deleteProperty(prototype, 'end');
  }
}
