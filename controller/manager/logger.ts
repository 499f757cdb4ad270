import { type Logger, pino } from 'pino';

export type { Logger };

/** JSON as `flux logs` reads it: it gives up on a numeric `level`, or a `ts` or `error` that is no string. */
export function createLogger(level: string): Logger {
  return pino({
    level,
    base: null,
    formatters: { level: (label) => ({ level: label }) },
    timestamp: () => `,"ts":"${new Date().toISOString()}"`,
  });
}
