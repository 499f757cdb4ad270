import { canonicalJson, type JsonObject } from '../base/json/json.ts';
import { foldId } from '../radius/ids.ts';
import type { Value } from './value.ts';

/** Something that only Radius can tell: a resource's record or, with `method`, the answer to a call on it. */
export interface Question {
  id: string;
  apiVersion: string | undefined;
  method?: { name: string; input: JsonObject };
}

/** By `questionKey`. */
export type OpenQuestions = ReadonlyMap<string, Question>;

export function questionKey({ id, method }: Question): string {
  return method ? `${foldId(id)} ${method.name.toLowerCase()} ${canonicalJson(method.input)}` : foldId(id);
}

/**
 * What has been learnt from Radius so far. Evaluation does no I/O: where it lacks an answer it gives
 * an unknown value and notes the question, and the caller may fetch the answer and evaluate again.
 */
export class Facts {
  readonly #answers = new Map<string, Value>();
  #open = new Map<string, Question>();

  ask(question: Question): Value | undefined {
    const key = questionKey(question);
    const answer = this.#answers.get(key);
    if (answer === undefined) this.#open.set(key, question);
    return answer;
  }

  /** Tell only what will not change during this deployment. Any part of it may be secret. */
  tell(question: Question, answer: Value): void {
    this.#answers.set(questionKey(question), answer);
  }

  collect<T>(evaluation: () => T): { value: T; questions: Question[] } {
    this.#open = new Map();
    const value = evaluation();
    return { value, questions: [...this.#open.values()] };
  }

  /** Like `collect`, for a part of an evaluation: the whole still has the part's questions. */
  collectPart<T>(evaluation: () => T): { value: T; questions: OpenQuestions } {
    const whole = this.#open;
    const questions = (this.#open = new Map<string, Question>());
    try {
      return { value: evaluation(), questions };
    } finally {
      for (const [key, question] of questions) whole.set(key, question);
      this.#open = whole;
    }
  }

  /** Notes a part's questions as if it had been evaluated again. False if it should be, as one has an answer. */
  askAgain(questions: OpenQuestions): boolean {
    for (const key of questions.keys()) if (this.#answers.has(key)) return false;
    for (const [key, question] of questions) this.#open.set(key, question);
    return true;
  }
}
