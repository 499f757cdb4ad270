/** A few operations wait for a moment even in an idle Radius, which takes up one at a time. */
const QUEUED_OPERATIONS = 5;
const STANDSTILL_MS = 10_000;

/** Tells a Radius that is working through a queue from one that is only slow, or stuck behind slow recipes. */
export class Backlog {
  readonly #queued = new Set<string>();
  #lastEnd = -Infinity;

  get isMoving(): boolean {
    return this.#queued.size >= QUEUED_OPERATIONS && Date.now() - this.#lastEnd < STANDSTILL_MS;
  }

  note(operation: string, status: string | undefined): void {
    if (/^Accepted$/i.test(status ?? '')) this.#queued.add(operation);
    else this.#queued.delete(operation);
  }

  end(operation: string): void {
    this.#queued.delete(operation);
    this.#lastEnd = Date.now();
  }
}
