import { foldId } from '../../pkg/radius/ids.ts';

/** Which release has read which Radius resource or Kubernetes object, so that a change of one runs those releases again. */
export class Readers {
  readonly #read = new Map<string, Map<string, string>>();
  readonly #enqueue: (key: string, cause: string) => void;

  constructor(enqueue: (key: string, cause: string) => void) {
    this.#enqueue = enqueue;
  }

  /** Call it before the read, so that a change made meanwhile is not missed. */
  note(release: string, id: string): void {
    this.#read.set(release, (this.#read.get(release) ?? new Map<string, string>()).set(foldId(id), id));
  }

  isRead(id: string): boolean {
    const folded = foldId(id);
    return this.#read.values().some((read) => read.has(folded));
  }

  /** Returns what it had read. */
  forget(release: string): string[] {
    const ids = [...(this.#read.get(release)?.values() ?? [])];
    this.#read.delete(release);
    return ids;
  }

  /** Runs every other release that has read one of the resources that `writer` has changed. */
  notify(writer: string, ids: string[]): void {
    const changed = ids.map(foldId);
    for (const [release, read] of changed.length > 0 ? this.#read : []) {
      if (release !== writer && changed.some((id) => read.has(id)))
        this.#enqueue(release, `written by ${writer}`);
    }
  }
}
