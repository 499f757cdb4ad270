// Bounds on synchronous work, which no AbortSignal can reach.
import { type Context, createContext, Script } from 'node:vm';

/** The CPU time of this thread, which unlike the clock does not grow when the machine is busy. */
export function cpuMs(): number {
  // The CLI also runs on versions of Node that know only that of the whole process.
  const { user, system } = (process as Partial<NodeJS.Process>).threadCpuUsage?.() ?? process.cpuUsage();
  return (user + system) / 1000;
}

const CALL = new Script('work()');
let context: Context | undefined;

/** Undefined if the work has not ended in time. It is then cut off, and not even its `finally` blocks run. */
export function withinTime<T>(ms: number, work: () => T): T | undefined {
  context ??= createContext();
  context.work = work;
  try {
    return CALL.runInContext(context, { timeout: Math.ceil(ms), displayErrors: false }) as T;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
    throw error;
  } finally {
    context.work = undefined;
  }
}
