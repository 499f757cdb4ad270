import { hash } from 'node:crypto';

/** The same seed gives the same throws. */
export class Dice {
  readonly #seed: string;
  #throws = 0;

  constructor(seed: string) {
    this.#seed = seed;
  }

  /** From 0 up to, but not including, `sides`. */
  below(sides: number): number {
    return hash('sha256', `${this.#seed} ${this.#throws++}`, 'buffer').readUInt32BE() % sides;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)] as T;
  }

  shuffled<T>(items: readonly T[]): T[] {
    const rest = [...items];
    return items.flatMap(() => rest.splice(this.below(rest.length), 1));
  }
}
