// Jest runs each test file in a context of its own. This spares the files most of what that costs.
import { createRequire } from 'node:module';
import { runInContext } from 'node:vm';
import { TestEnvironment } from 'jest-environment-node';
import { openWarmBicep, type WarmBicep } from '../pkg/bicep/testing/warm-bicep.ts';

/** The much used ones that no test replaces, as fake timers do with `Date`. */
const BUILT_INS = `
  Array, BigInt, Boolean, Buffer, Error, Int32Array, JSON, Map, Math, Number, Object,
  Promise, Reflect, RegExp, Set, String, Symbol, Uint8Array, WeakMap, WeakSet`;

/** A worker that gets no further file within this time is about to end, and a running Bicep would keep it alive. */
const IDLE_MS = 100;

let bicep: Promise<WarmBicep> | undefined;
let idle: NodeJS.Timeout | undefined;

export default class extends TestEnvironment {
  override async setup(): Promise<void> {
    clearTimeout(idle);
    await super.setup();
    this.global.warmBicep = () => (bicep ??= openWarmBicep());
    this.global.requireInWorker = createRequire(import.meta.url);
    // Each use of a global name calls back into Node, but a constant of the context is found without that call.
    const context = this.getVmContext();
    if (context) runInContext(`const { ${BUILT_INS} } = globalThis;`, context);
  }

  override async teardown(): Promise<void> {
    await super.teardown();
    idle = setTimeout(() => {
      void bicep?.then((warm) => warm[Symbol.asyncDispose]());
      bicep = undefined;
    }, IDLE_MS);
  }
}
