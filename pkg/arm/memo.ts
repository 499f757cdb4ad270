import type { Budget } from './budget.ts';
import { EvaluationError } from './expression/errors.ts';
import type { Facts, OpenQuestions } from './facts.ts';
import { hasUnknown, type Value } from './value.ts';

const EVALUATING = Symbol('evaluating');
const [SLOT_BYTES, QUESTION_BYTES] = [200, 40];

interface Slot {
  value: Value;
  bytes: number;
  /** What an unknown part of the value waits for. */
  questions?: OpenQuestions;
}

/** Values that are computed once, and again only when Radius has answered what they lacked. */
export class Memo {
  readonly #slots = new Map<string, Slot | typeof EVALUATING>();
  readonly #facts: Facts;
  readonly #budget: Budget;

  constructor(facts: Facts, budget: Budget) {
    this.#facts = facts;
    this.#budget = budget;
  }

  isEvaluating(key: string): boolean {
    return this.#slots.get(key) === EVALUATING;
  }

  /** @param isCopied See `Budget.keeping`. */
  get(key: string, compute: () => Value, isCopied = false): Value {
    const kept = this.#slots.get(key);
    if (kept === EVALUATING) throw new EvaluationError('it depends on itself');
    if (kept && (kept.questions === undefined || this.#facts.askAgain(kept.questions))) return kept.value;

    this.#budget.retain(-(kept?.bytes ?? 0));
    this.#slots.set(key, EVALUATING);
    try {
      const slot = this.#budget.run(() => this.#compute(compute, isCopied));
      this.#slots.set(key, slot);
      return slot.value;
    } catch (error) {
      this.#slots.delete(key);
      throw error;
    }
  }

  #compute(compute: () => Value, isCopied: boolean): Slot {
    this.#budget.step();
    const part = this.#facts.collectPart(() => this.#budget.keeping(compute, isCopied));
    const { value } = part.value;
    const questions = part.questions.size > 0 && hasUnknown(value) ? part.questions : undefined;
    const bytes = SLOT_BYTES + part.value.bytes + QUESTION_BYTES * (questions?.size ?? 0);
    this.#budget.retain(bytes);
    return { value, bytes, questions };
  }
}
