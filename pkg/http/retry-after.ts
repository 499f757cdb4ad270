import type { IncomingHttpHeaders } from 'node:http';

const UNSTATED_MS = 1000;
/** A wrong clock or header must not silence a server for hours. */
const LONGEST_MS = 60_000;

/** `Retry-After` is a number of seconds, or a date. */
export function retryAfterMs(
  { 'retry-after': text = '' }: IncomingHttpHeaders,
  now = Date.now(),
  longestMs = LONGEST_MS,
): number {
  const ms = /^[\d.]+$/.test(text) ? Number(text) * 1000 : Date.parse(text) - now;
  return ms > 0 ? Math.min(ms, longestMs) : UNSTATED_MS;
}
