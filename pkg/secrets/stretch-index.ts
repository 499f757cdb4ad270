import { randomInt } from 'node:crypto';

/**
 * Finds where a message repeats any stretch of one fixed length from some texts, in time that depends on the message
 * alone. It is a hash table of positions under a rolling hash, since a Set of substrings takes ten times as long to fill.
 */
export class StretchIndex {
  readonly length: number;
  readonly #text: string;
  /** Each slot holds a position in the text plus one, or zero while it is free. */
  readonly #slots: Int32Array;
  readonly #shift: number;
  /** It is random, so that nobody can prepare a text whose stretches all want the same slot. */
  readonly #base = 2 * randomInt(2 ** 29, 2 ** 30) + 1;

  constructor(texts: string[], length: number) {
    this.length = length;
    this.#text = texts.join('');
    const bits = Math.ceil(Math.log2(1.25 * this.#text.length + 2));
    this.#slots = new Int32Array(2 ** bits);
    this.#shift = 32 - bits;
    let offset = 0;
    for (const text of texts) {
      this.#slide(text, (at, slot) => (this.#slots[slot] = offset + at + 1));
      offset += text.length;
    }
  }

  /** Calls `found` with the start of each stretch of the message that one of the texts has too. */
  search(message: string, found: (at: number) => void): void {
    this.#slide(message, (at, slot) => this.#slots[slot] !== 0 && found(at));
  }

  /** Visits each stretch of a text with the slot that holds it, or else the free slot where it belongs. */
  #slide(text: string, visit: (at: number, slot: number) => unknown): void {
    const base = this.#base;
    let [hash, weightOfOldest] = [0, 1];
    for (let end = 0; end < text.length; end++) {
      if (end < this.length) weightOfOldest = Math.imul(weightOfOldest, base);
      else hash -= Math.imul(text.charCodeAt(end - this.length), weightOfOldest);
      hash = Math.imul(hash + text.charCodeAt(end), base);
      const at = end + 1 - this.length;
      if (at >= 0) visit(at, this.#slotOf(text, at, hash));
    }
  }

  #slotOf(text: string, at: number, hash: number): number {
    for (let slot = hash >>> this.#shift; ; slot = (slot + 1) & (this.#slots.length - 1)) {
      const start = (this.#slots[slot] ?? 0) - 1;
      if (start < 0) return slot;
      let same = 0;
      while (same < this.length && this.#text.charCodeAt(start + same) === text.charCodeAt(at + same)) same++;
      if (same === this.length) return slot;
    }
  }
}
