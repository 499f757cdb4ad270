import { maxReleaseBytes } from '../../bicep/scan/bounds.ts';
import { limitExceeded, type Limits } from '../../base/limits.ts';
import { describePlace } from '../../base/source/tree.ts';
import type { CompiledFile } from './compile-file.ts';

/** Each file of a release may be within its limits, and all of them together too much to hold. */
export class ReleaseMemory {
  readonly #limits: Limits;
  readonly #counted = new Set<object>();
  #bytes = 0;

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  add(file: CompiledFile | undefined): void {
    if (file === undefined) return;
    for (const [part, size] of file.held) {
      if (!this.#counted.has(part)) this.#bytes += size;
      this.#counted.add(part);
    }
    if (this.#bytes > maxReleaseBytes(this.#limits)) {
      const what = `${describePlace(file.selected)}: with this file, the memory to compile the release`;
      throw limitExceeded(what, this.#limits, 'compileBytes', 'split it into several releases');
    }
  }
}
