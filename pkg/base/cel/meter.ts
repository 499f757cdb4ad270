// Bounds the cost of one evaluation, which the library does not do, and keeps concealed values from deciding it.
import { type ASTNode, Optional } from '@marcbachmann/cel-js';
import { Concealed, ConcealedError } from './values.ts';

/** One step is about one operation, one element of a list, or this many characters. */
export const MOST_STEPS = 250_000;
const CHARACTERS_PER_STEP = 16;
/** Making an error, or finding the local time in a zone, takes as long as many plain operations. */
const SLOW_OPERATION = 200;

/** These hand a list or map on, or count it, without looking at what is in it. */
const PASSING = new Set(
  'all exists exists_one map filter bind has size dyn type of or orValue hasValue value'.split(' '),
);

export class TooCostlyError extends Error {}

interface Operation {
  node: ASTNode;
  /** A search in a text takes as long as the product of its operands' sizes. */
  product: number;
}

export class Meter {
  /** The concealed values that the expression has tried to look at. */
  readonly met = new Set<string>();
  #left = MOST_STEPS;
  #operation: Operation | undefined;

  get isSpent(): boolean {
    return this.#left < 0;
  }

  charge(steps: number): void {
    this.#left -= steps;
    if (this.isSpent) throw new TooCostlyError();
  }

  chargeText(characters: number): void {
    this.charge(characters / CHARACTERS_PER_STEP);
  }

  /** Evaluates one node, and charges for what the operation above it is about to do with the result. */
  measure(node: ASTNode, evaluate: () => unknown): unknown {
    const parent = this.#operation;
    this.charge(takesTimeZone(node) ? SLOW_OPERATION : 1);
    try {
      this.#operation = { node, product: 1 };
      const result = evaluate();
      if (result instanceof Concealed) result.get();
      if (typeof result === 'string' || result instanceof Uint8Array) this.chargeText(result.length);
      else if (Array.isArray(result) && makesList(node)) this.charge(result.length);
      if (parent && looksInto(parent.node, node, result)) {
        const size = this.#sizeOf(result);
        if (parent.node.op === 'rcall') this.charge((parent.product *= size));
      }
      return result;
    } catch (error) {
      if (error instanceof ConcealedError) this.met.add(error.message);
      this.#left -= SLOW_OPERATION / 10;
      throw error;
    } finally {
      this.#operation = parent;
    }
  }

  /** A list that holds a concealed value would simply differ from every other, so this refuses it. */
  #sizeOf(value: unknown): number {
    if (value instanceof Concealed) return value.get();
    if (value instanceof Optional) return value.hasValue() ? this.#sizeOf(value.value()) : 1;
    const own = typeof value === 'string' ? 1 + value.length / CHARACTERS_PER_STEP : 1;
    this.charge(own);
    if (typeof value !== 'object' || value === null || value instanceof Uint8Array) return own;
    const members: unknown[] = value instanceof Map ? [...value.values()] : Object.values(value);
    return members.reduce((sum: number, member) => sum + this.#sizeOf(member), own);
  }
}

function functionOf(node: ASTNode): string | undefined {
  return node.op === 'call' || node.op === 'rcall' ? node.args[0] : undefined;
}

function takesTimeZone(node: ASTNode): boolean {
  return node.op === 'rcall' && node.args[0].startsWith('get') && node.args[2].length > 0;
}

function makesList(node: ASTNode): boolean {
  return node.op === '+' || functionOf(node) === 'split';
}

function looksInto(node: ASTNode, operand: ASTNode, value: unknown): boolean {
  // Of a map, `in` reads only the keys.
  if (node.op === 'in') return operand !== node.args[1] || !(value instanceof Map);
  const name = functionOf(node);
  return name === undefined ? node.op === '==' || node.op === '!=' : !PASSING.has(name);
}
