/** What befalls one call: nothing, a refusal, a lost answer, or the death of the caller before or after it. */
export type Fault = 'none' | 'refused' | 'unanswered' | 'killed before' | 'killed after';

/** Plays a script of faults and delays on the calls of one reconcile. */
export class Faults {
  readonly #script: { fault: Fault; delay: number }[];
  #isDead = false;

  constructor(script: { fault: Fault; delay: number }[]) {
    this.#script = [...script];
  }

  async call<T>(effect: () => T): Promise<T> {
    const { fault, delay } = this.#script.shift() ?? { fault: 'none', delay: 0 };
    // Lets the calls of other resources and releases overtake this one.
    for (let turn = 0; turn < delay; turn++) await Promise.resolve();
    this.#isDead ||= fault === 'killed before';
    if (this.#isDead || fault === 'refused') throw new Error('the call did not arrive');
    const result = structuredClone(effect());
    this.#isDead ||= fault === 'killed after';
    if (this.#isDead || fault === 'unanswered') throw new Error('the answer did not arrive');
    return result;
  }
}
