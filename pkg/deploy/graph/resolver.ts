import { isDeepStrictEqual } from 'node:util';
import { type Facts, type Question, questionKey } from '../../arm/facts.ts';
import { hasUnknown, Unknown, type Value } from '../../arm/value.ts';
import { digObject, type JsonObject } from '../../base/json/json.ts';
import { RadiusForbidden } from '../../radius/errors.ts';
import { foldId, shortId, traitsOf } from '../../radius/ids.ts';
import type { Observer } from '../../radius/observer.ts';
import { isUnfinished } from '../../radius/polling.ts';
import { withoutWriteTag } from '../../radius/tags.ts';
import { waiting } from '../../base/failure.ts';

/** What stands between a template and the resources that it reads. */
export interface ReadGuard {
  authorize(id: string): Promise<void>;
  /** Marks the secure values that were written to the resource, which Radius returns like any other. */
  conceal(id: string, record: JsonObject): Promise<Value>;
}

/** Answers an evaluation's questions from Radius, but not about a resource that this round has yet to write. */
export class Resolver {
  readonly #facts: Facts;
  readonly #observer: Observer;
  readonly #declared = new Set<string>();
  readonly #settled = new Set<string>();
  readonly #guard: ReadGuard | undefined;
  readonly #answers = new Map<string, { question: Question; answer: JsonObject }>();
  #onRefusal: (() => void) | undefined;

  constructor(facts: Facts, observer: Observer, guard?: ReadGuard) {
    this.#guard = guard;
    this.#facts = facts;
    this.#observer = observer;
  }

  /** How many questions have been answered. When it grows, another evaluation may get further. */
  get answered(): number {
    return this.#answers.size;
  }

  /** For a preview by someone who may not call methods such as `listSecrets`. What a refused call would give is unknown. */
  tolerateRefusals(onRefusal: () => void): void {
    this.#onRefusal = onRefusal;
  }

  /** Every resource is pending again until the new round has compared it with Radius. The answers stay. */
  startRound(): void {
    this.#settled.clear();
  }

  declare(id: string): void {
    this.#declared.add(foldId(id));
  }

  /** The resource is as this round will leave it. */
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

  /** The resources that have changed since a template read them. An evaluation cannot take an answer back. */
  async outdatedAnswers(): Promise<string[]> {
    const checks = [...this.#answers.values()]
      // Another method may give a new answer at each call.
      .filter(({ question: { method } }) => method === undefined || method.name === 'listSecrets')
      .map(async ({ question, answer }) =>
        isDeepStrictEqual(comparable(await this.#ask(question)), comparable(answer)) ? [] : [question.id],
      );
    return [...new Set((await Promise.all(checks)).flat())];
  }

  async #answer(question: Question): Promise<void> {
    const { id, method } = question;
    await this.#guard?.authorize(id);
    const answer = await this.#ask(question).catch((error: unknown) => {
      if (!method || !this.#onRefusal || !(error instanceof RadiusForbidden)) throw error;
      this.#onRefusal();
      return new Unknown();
    });
    if (answer instanceof Unknown) {
      this.#facts.tell(question, answer);
      return;
    }
    if (answer === undefined) throw missingDependency(id);
    // Radius drops the outputs of a dynamic resource with each write, so a fallback would take their place unnoticed.
    if (traitsOf(id).family === 'dynamic' && isUnfinished(answer))
      throw waiting('DependencyNotReady', `waiting for a deployment of ${shortId(id, '')} to succeed`);
    this.#facts.tell(question, method ? answer : ((await this.#guard?.conceal(id, answer)) ?? answer));
    this.#answers.set(questionKey(question), { question, answer });
  }

  /** Undefined if the resource does not exist. */
  async #ask({ id, apiVersion, method }: Question): Promise<JsonObject | undefined> {
    const observer = this.#observer;
    observer.forgetIfListed(id);
    const live = await observer.read(id, apiVersion);
    if (live === undefined || method === undefined) return live && withoutWriteTag(live.record);
    if (method.name === 'listSecrets') return observer.secrets(id, apiVersion);
    const address = await observer.address(id, apiVersion);
    return observer.radius.invoke(address, method.name, method.input, observer.signal);
  }
}

/** Radius notes in a recipe pack which environments use it, so writing one of those changes the pack. */
function comparable(answer: JsonObject | undefined): unknown {
  const { referencedBy, ...properties } = digObject(answer, 'properties');
  return answer && { ...answer, properties };
}

export function missingDependency(id: string): Error {
  return waiting('DependencyNotReady', `waiting for ${shortId(id, '')} to exist`);
}
