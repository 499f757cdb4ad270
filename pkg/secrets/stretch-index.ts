import { randomInt } from 'node:crypto';

/**
 * Finds where a message repeats any stretch of one fixed length from some texts, in time that depends on the message
 * alone. It is a hash table of positions under a rolling hash, since a Set of substrings takes ten times as long to fill.
 */
export class StretchIndex {
  readonly length: number;
  readonly #text: string;
  /**
   * A slot is zero while it is free. Its low bits hold a position in the text plus one, and the rest hold some bits of
   * the hash, which spare most looks at the text.
   */
  readonly #slots: Int32Array;
  readonly #bits: number;
  /** It is random, so that nobody can prepare a text whose stretches all want the same slot. */
  readonly #base = 2 * randomInt(2 ** 29, 2 ** 30) + 1;

  constructor(texts: string[], length: number) {
    this.length = length;
    this.#text = texts.join('');
    this.#bits = Math.ceil(Math.log2(1.25 * this.#text.length + 2));
    this.#slots = new Int32Array(2 ** this.#bits);
    let offset = 0;
    for (const text of texts) {
      const hashes = this.#hashesOf(text);
      for (let at = 0; at < hashes.length; at++) {
        const hash = hashes[at] ?? 0;
        this.#slots[this.#slotOf(text, at, hash)] = (hash << this.#bits) | (offset + at + 1);
      }
      offset += text.length;
    }
  }

  /** Calls `found` with the start of each stretch of the message that one of the texts has too. */
  search(message: string, found: (at: number) => void): void {
    this.#hashesOf(message).forEach((hash, at) => {
      if (this.#slots[this.#slotOf(message, at, hash)] !== 0) found(at);
    });
  }

  /** The hash of each stretch of a text, by its start. */
  #hashesOf(text: string): Int32Array {
    const [base, length] = [this.#base, this.length];
    const hashes = new Int32Array(Math.max(text.length - length + 1, 0));
    let hash = 0;
    let weightOfOldest = 1;
    for (let end = 0; end < text.length; end++) {
      if (end < length) weightOfOldest = Math.imul(weightOfOldest, base);
      else hash = (hash - Math.imul(text.charCodeAt(end - length), weightOfOldest)) | 0;
      hash = Math.imul((hash + text.charCodeAt(end)) | 0, base);
      if (end + 1 >= length) hashes[end + 1 - length] = hash;
    }
    return hashes;
  }

  /** The slot that holds a stretch, or else the free slot where it belongs. */
  #slotOf(text: string, at: number, hash: number): number {
    const low = this.#slots.length - 1;
    for (let slot = hash >>> (32 - this.#bits); ; slot = (slot + 1) & low) {
      const held = this.#slots[slot] ?? 0;
      if (held === 0) return slot;
      if ((held & ~low) !== hash << this.#bits) continue;
      const start = (held & low) - 1;
      let same = 0;
      while (same < this.length && this.#text.charCodeAt(start + same) === text.charCodeAt(at + same)) same++;
      if (same === this.length) return slot;
    }
  }
}
