import { exceeds, type LimitName, LIMITS, type Limits } from '../base/limits.ts';
import { cpuMs, withinTime } from '../base/time-slice.ts';
import { LimitError } from './expression/errors.ts';
import { type Extent, measure } from './extent.ts';
import type { Value } from './value.ts';

/** A release may use what two files may, so that one file past a limit leaves enough for the others. */
const FILES_PER_RELEASE = 2;
/** Asking for the CPU time is a system call, so it is done only this often. */
const CLOCK_INTERVAL_MS = 20;
const DO_LESS = 'use fewer loops within loops and smaller values, or split the release';

interface Spent {
  ms: number;
  bytes: number;
}

const releases = new WeakMap<object, { total: Spent; files: Map<string, Spent> }>();

/**
 * The time and memory that one deployment may spend on evaluation. That is synchronous, so nothing
 * outside could stop it. Memory is an estimate, from the values that are in use.
 */
export class Budget {
  readonly limits: Limits;
  readonly #own: Spent = { ms: 0, bytes: 0 };
  #release: Spent = { ms: 0, bytes: 0 };
  /** The bytes of the values that the evaluation in progress holds. */
  #working = 0;
  /** When the time was last booked, while an evaluation is in progress. */
  #booked: { cpu: number; wall: number } | undefined;

  constructor(limits: Limits = LIMITS) {
    this.limits = limits;
  }

  /** For one file of a release. It replaces the file's earlier budget, whose values are gone. */
  static ofFile(release: object, file: string, limits: Limits | undefined): Budget {
    const accounts = releases.get(release) ?? { total: { ms: 0, bytes: 0 }, files: new Map<string, Spent>() };
    releases.set(release, accounts);
    const budget = new Budget(limits);
    accounts.total.bytes -= accounts.files.get(file)?.bytes ?? 0;
    accounts.files.set(file, budget.#own);
    budget.#release = accounts.total;
    return budget;
  }

  /** Time counts only in here. */
  run<T>(evaluation: () => T): T {
    if (this.#booked) return evaluation();
    this.#booked = { cpu: cpuMs(), wall: performance.now() };
    try {
      this.#checkTime();
      return evaluation();
    } finally {
      this.#bookTime();
      this.#booked = undefined;
      this.#working = 0;
    }
  }

  /** To be called often enough that no time worth noticing passes in between. */
  step(): void {
    if (this.#booked === undefined || performance.now() - this.#booked.wall < CLOCK_INTERVAL_MS) return;
    this.#bookTime();
    this.#checkTime();
  }

  /** For work that takes no steps, and may be slow on a large input. It must change nothing outside itself. */
  interruptible(work: () => Value): Value {
    const result = withinTime(this.limits.evaluationMs, work);
    if (result === undefined) throw this.#exceeded('evaluating it', 'evaluationMs', DO_LESS);
    return result;
  }

  /** Counts memory that is in use until the enclosing `holding` or `keeping` ends. */
  allocate(bytes: number): void {
    this.#working += bytes;
    const limit = this.limits.evaluationBytes;
    if (this.#own.bytes + this.#working > limit)
      throw this.#exceeded('the memory to evaluate it', 'evaluationBytes', DO_LESS);
    if (this.#release.bytes + this.#working > FILES_PER_RELEASE * limit)
      throw this.#exceeded('half the memory to evaluate all files', 'evaluationBytes', DO_LESS);
  }

  /** Counts memory that is in use for as long as the deployment is, or with a negative number, frees it. */
  retain(bytes: number): void {
    if (bytes > 0) this.allocate(bytes);
    this.#working -= Math.max(bytes, 0);
    this.#own.bytes += bytes;
    this.#release.bytes += bytes;
  }

  /** Of all that `compute` allocates, no more stays in use than its result can hold. */
  holding(compute: () => Value): Value {
    return this.checkpoint()(compute());
  }

  /** Gives a function that frees all that has been allocated from now on, but for what its argument can hold. */
  checkpoint(): (survivor: Value) => Value {
    const before = this.#working;
    return (survivor) => {
      const { bytes } = this.measure(survivor);
      this.#working = Math.min(this.#working, before + bytes);
      return survivor;
    };
  }

  /**
   * Like `holding`, for a value that the caller will `retain`.
   * @param isCopied Later stages copy it, so the parts that it shares count too.
   */
  keeping(compute: () => Value, isCopied: boolean): { value: Value; bytes: number } {
    const before = this.#working;
    const value = this.holding(() => this.checkSize(compute()));
    const bytes = isCopied ? this.measure(value).bytes : this.#working - before;
    this.#working = before;
    return { value, bytes };
  }

  measure(value: Value): Extent {
    return measure(value, this.#allocateNew);
  }

  checkSize<T extends Value>(value: T): T {
    const { size, depth } = this.measure(value);
    this.checkLength(size);
    this.checkDepth(depth);
    return value;
  }

  /** For a function to call before it builds something that may be far larger than its input. */
  checkLength(length: number): void {
    if (length > this.limits.valueBytes) throw this.#exceeded('a value', 'valueBytes', 'make it smaller');
  }

  checkDepth(depth: number): void {
    if (depth > this.limits.nesting) throw this.#exceeded('the nesting of a value', 'nesting', 'flatten it');
  }

  checkLoop(items: number): void {
    if (items > this.limits.loopItems) throw this.#exceeded('this loop', 'loopItems', 'split it');
  }

  checkResources(count: number): void {
    if (count > this.limits.resources)
      throw this.#exceeded('the deployment', 'resources', 'split the release');
  }

  readonly #allocateNew = (bytes: number): void => this.allocate(bytes);

  #bookTime(): void {
    const cpu = cpuMs();
    const ms = cpu - (this.#booked?.cpu ?? cpu);
    this.#own.ms += ms;
    this.#release.ms += ms;
    this.#booked = { cpu, wall: performance.now() };
  }

  #checkTime(): void {
    const limit = this.limits.evaluationMs;
    if (this.#own.ms > limit) throw this.#exceeded('evaluating it', 'evaluationMs', DO_LESS);
    if (this.#release.ms > FILES_PER_RELEASE * limit)
      throw this.#exceeded('half the time to evaluate all files', 'evaluationMs', DO_LESS);
  }

  #exceeded(what: string, name: LimitName, remedy: string): LimitError {
    return new LimitError(`${what} ${exceeds(this.limits, name, remedy)}`);
  }
}
