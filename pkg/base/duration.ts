const UNIT_MS = { h: 3_600_000, m: 60_000, s: 1000, ms: 1 };

/** Go's longest, about 292 years. The pattern alone would allow one that is infinite. */
const LONGEST_MS = 9_223_372_036_854;

/** The durations that Flux's CRDs accept. */
export const DURATION_PATTERN = '^([0-9]+(\\.[0-9]+)?(ms|s|m|h))+$';

/** Milliseconds in a Go-style duration such as `1h30m`. */
export function parseDuration(text: string): number {
  if (!new RegExp(DURATION_PATTERN).test(text)) {
    throw new Error(`${JSON.stringify(text)} is not a duration: write it like 30s, 5m or 1h30m`);
  }
  const ms = text
    .matchAll(/([\d.]+)(ms|s|m|h)/g)
    .reduce((total, [, amount, unit]) => total + Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS], 0);
  return Math.min(ms, LONGEST_MS);
}

/** As Go prints a duration, to the millisecond. */
export function formatDuration(duration: number): string {
  const ms = Math.round(duration);
  if (ms < UNIT_MS.s) return ms === 0 ? '0s' : `${ms}ms`;
  const hours = ms >= UNIT_MS.h ? `${Math.floor(ms / UNIT_MS.h)}h` : '';
  const minutes = ms >= UNIT_MS.m ? `${Math.floor((ms % UNIT_MS.h) / UNIT_MS.m)}m` : '';
  return `${hours}${minutes}${(ms % UNIT_MS.m) / UNIT_MS.s}s`;
}
