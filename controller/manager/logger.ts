import { destination, type DestinationStream, type Logger, pino } from 'pino';

export type { Logger };

export const LOG_LEVELS = ['trace', 'debug', 'info', 'error'] as const;
export const LOG_ENCODINGS = ['json', 'console'] as const;

export interface LogFlags {
  logLevel: (typeof LOG_LEVELS)[number];
  logEncoding: (typeof LOG_ENCODINGS)[number];
}

/** JSON as `flux logs` reads it: it gives up on a numeric `level`, or a `ts` or `error` that is no string. */
export function createLogger(
  { logLevel, logEncoding }: LogFlags,
  output: DestinationStream = destination(),
): Logger {
  return pino(
    {
      level: logLevel,
      base: null,
      formatters: { level: (label) => ({ level: label }) },
      timestamp: () => `,"ts":"${new Date().toISOString()}"`,
    },
    logEncoding === 'json' ? output : { write: (line) => output.write(consoleLine(line)) },
  );
}

/** The columns of Flux's console encoding. The message keeps JSON's escapes, so that it cannot start a line of its own. */
function consoleLine(json: string): string {
  const { ts, level, msg = '', ...fields } = JSON.parse(json) as { ts: string; level: string; msg?: string };
  const details = Object.keys(fields).length > 0 ? [JSON.stringify(fields)] : [];
  return `${[ts, level.toUpperCase(), JSON.stringify(msg).slice(1, -1), ...details].join('\t')}\n`;
}
