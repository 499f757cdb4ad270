import { join } from 'node:path';
import { afterAll, beforeAll } from '@jest/globals';
import type { ProcessName } from '../stack/stack.ts';
import { type Finished, outputOf, runProgram } from './program.ts';
import { startTemporaryStack, type TemporaryStack } from './temporary-stack.ts';

export interface BareCluster {
  /** Runs a program of the stack, whatever its exit status. */
  run: (program: string, args: string[], input?: string) => Promise<Finished>;
  /** Its output, if it succeeds. */
  output: (program: string, args: string[], input?: string) => Promise<string>;
  /** A path in a folder that goes with the cluster. */
  path: (name: string) => string;
}

/** A cluster without Flux or Radius, for a test file that changes what is cluster-wide. */
export function useBareCluster(only: ProcessName[]): BareCluster {
  let temporary: TemporaryStack;
  beforeAll(async () => {
    temporary = await startTemporaryStack({ only });
  });
  afterAll(async () => {
    await temporary[Symbol.asyncDispose]();
  });

  const path = (name: string): string => join(temporary.stack.dir, name);
  // With a home of its own, so that the user's settings and caches stay out of it.
  const env = (): NodeJS.ProcessEnv => ({ ...temporary.stack.env, HOME: path('home') });
  return {
    run: (program, args, input) => runProgram(program, args, { input, env: env() }),
    output: (program, args, input) => outputOf(program, args, { input, env: env() }),
    path,
  };
}
