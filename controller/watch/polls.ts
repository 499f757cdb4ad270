import { sleep } from '../../pkg/base/time.ts';
import type { Readers } from './readers.ts';

const EVERY_MS = 2000;

/** Follows objects that the controller may not watch. Releases that wait for the same one share its requests. */
export class Polls {
  readonly #readers: Readers;
  readonly #signal: AbortSignal;
  /** The versions in which each object's readers have seen it. */
  readonly #seen = new Map<string, Set<string>>();

  constructor(readers: Readers, signal: AbortSignal) {
    this.#readers = readers;
    this.#signal = signal;
  }

  /** Runs the release again when `read` gives another version. The release's next run ends that. */
  follow(release: string, id: string, version: string, read: (signal: AbortSignal) => Promise<string>): void {
    this.#readers.note(release, id);
    const isPolled = this.#seen.has(id);
    const seen = this.#seen.get(id) ?? new Set<string>();
    this.#seen.set(id, seen.add(version));
    if (!isPolled) void this.#poll(id, seen, read);
  }

  async #poll(id: string, seen: Set<string>, read: (signal: AbortSignal) => Promise<string>): Promise<void> {
    for (let hasChanged = false; !hasChanged;) {
      await sleep(EVERY_MS, this.#signal).catch(() => undefined);
      if (this.#signal.aborted || !this.#readers.isRead(id)) return void this.#seen.delete(id);
      // The release's own retry reports a read that keeps failing.
      const version = await read(this.#signal).catch(() => undefined);
      hasChanged = version !== undefined && (seen.size > 1 || !seen.has(version));
    }
    this.#seen.delete(id);
    this.#readers.notify('Kubernetes', [id]);
  }
}
