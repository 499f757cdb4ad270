/** Waiting keys. Their causes take turns, so that one which reaches a thousand keys does not hold up the next. */
export class FairSet {
  readonly #keys = new Set<string>();
  /** It may still list a key that has gone by another way. */
  readonly #byCause = new Map<string, Set<string>>();

  get size(): number {
    return this.#keys.size;
  }

  has(key: string): boolean {
    return this.#keys.has(key);
  }

  add(key: string, cause = ''): void {
    this.#keys.add(key);
    this.#byCause.set(cause, (this.#byCause.get(cause) ?? new Set<string>()).add(key));
  }

  delete(key: string): void {
    this.#keys.delete(key);
  }

  /** Removes and returns the next of the keys that may go. */
  take(mayGo: (key: string) => boolean): string | undefined {
    for (const [cause, keys] of this.#byCause) {
      const key = this.#takeFrom(keys, mayGo);
      if (key !== undefined || keys.size === 0) this.#byCause.delete(cause);
      if (key === undefined) continue;
      if (keys.size > 0) this.#byCause.set(cause, keys);
      return key;
    }
    return undefined;
  }

  #takeFrom(keys: Set<string>, mayGo: (key: string) => boolean): string | undefined {
    for (const key of keys) {
      if (this.#keys.has(key) && !mayGo(key)) continue;
      keys.delete(key);
      if (this.#keys.delete(key)) return key;
    }
    return undefined;
  }
}
