// Jest runs each test file in a context where every use of a global name calls back into Node, which is slow.
import { runInContext } from 'node:vm';
import { TestEnvironment } from 'jest-environment-node';

/** The much used ones that no test replaces, as fake timers do with `Date`. */
const BUILT_INS = `
  Array, BigInt, Boolean, Buffer, Error, Int32Array, JSON, Map, Math, Number, Object,
  Promise, Reflect, RegExp, Set, String, Symbol, Uint8Array, WeakMap, WeakSet`;

/** Binds the built-ins as constants of the context, which are found without that call. */
export default class extends TestEnvironment {
  override async setup(): Promise<void> {
    await super.setup();
    const context = this.getVmContext();
    if (context) runInContext(`const { ${BUILT_INS} } = globalThis;`, context);
  }
}
