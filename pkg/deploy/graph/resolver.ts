import type { Facts, Question } from '../../arm/facts.ts';
import { hasUnknown, type Value } from '../../arm/value.ts';
import type { JsonObject } from '../../base/json/json.ts';
import { foldId, shortId } from '../../radius/ids.ts';
import type { Observer } from '../../radius/observer.ts';
import { waiting } from '../../base/failure.ts';

/** What stands between a template and the resources that it reads. */
export interface ReadGuard {
  authorize(id: string): Promise<void>;
  /** Marks the secure values that were written to the resource, which Radius returns like any other. */
  conceal(id: string, record: JsonObject): Promise<Value>;
}

/** Answers an evaluation's questions from Radius, but not about a resource that this run has yet to write. */
export class Resolver {
  readonly #facts: Facts;
  readonly #observer: Observer;
  readonly #declared = new Set<string>();
  readonly #settled = new Set<string>();
  readonly #guard: ReadGuard | undefined;
  #answers = 0;

  constructor(facts: Facts, observer: Observer, guard?: ReadGuard) {
    this.#guard = guard;
    this.#facts = facts;
    this.#observer = observer;
  }

  /** Grows whenever another evaluation might get further. */
  get progress(): number {
    return this.#answers + this.#settled.size;
  }

  declare(id: string): void {
    this.#declared.add(foldId(id));
  }

  /** The resource is as this run will leave it. */
  settle(id: string): void {
    this.#settled.add(foldId(id));
  }

  isSettled(id: string): boolean {
    return this.#settled.has(foldId(id));
  }

  isPending(id: string): boolean {
    return this.#declared.has(foldId(id)) && !this.isSettled(id);
  }

  /** The value, as fully as it can be known now. */
  async resolve<T extends Value>(evaluation: () => T): Promise<T> {
    for (;;) {
      const { value, questions } = this.#facts.collect(evaluation);
      const answerable = hasUnknown(value) ? questions.filter(({ id }) => !this.isPending(id)) : [];
      if (answerable.length === 0) return value;
      await Promise.all(answerable.map((question) => this.#answer(question)));
    }
  }

  async #answer(question: Question): Promise<void> {
    const { id, apiVersion, method } = question;
    const observer = this.#observer;
    await this.#guard?.authorize(id);
    observer.doubt([id]);
    const live = await observer.read(id, apiVersion);
    if (live === undefined) throw missingDependency(id);

    if (method === undefined)
      this.#facts.tell(question, (await this.#guard?.conceal(id, live.record)) ?? live.record);
    else if (method.name === 'listSecrets')
      this.#facts.tell(question, await observer.secrets(id, apiVersion));
    else {
      const address = await observer.address(id, apiVersion);
      this.#facts.tell(
        question,
        await observer.radius.invoke(address, method.name, method.input, observer.signal),
      );
    }
    this.#answers++;
  }
}

export function missingDependency(id: string): Error {
  return waiting('DependencyNotReady', `waiting for ${shortId(id, '')} to exist`);
}
