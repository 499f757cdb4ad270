import { randomBytes } from 'node:crypto';
import { cpuMs } from '../../pkg/base/time-slice.ts';
import { redactor } from '../../pkg/secrets/redact.ts';
import { median, printTimes, printVerdict } from './samples.ts';

const RUNS = 7;
const WARNINGS = 600;
const SECRET_BYTES = 150_000;

/** Masks a release's linter warnings, as one report does, against its secrets in keys of several sizes. */
export function benchMasking(): void {
  console.log(`Masking ${WARNINGS} warnings against ${SECRET_BYTES / 1000} KB of secrets, in CPU time`);
  for (const keys of [50, 1, 1500]) {
    const samples = Array.from({ length: RUNS }, () => maskOnce(keys));
    printTimes(keys === 1 ? '1 key' : `${keys} keys`, samples);
    printVerdict('median, ms', median(samples), { most: 100 });
  }
}

function maskOnce(keys: number): number {
  const secrets = Array.from({ length: keys }, () => pemText(SECRET_BYTES / keys));
  const quoted = secrets[0]?.slice(0, 40) ?? '';
  const warnings = Array.from(
    { length: WARNINGS },
    (_, index) =>
      `apps/shop-${index}/app.bicep:${index}:7: no-unused-params: Parameter "${index % 10 === 0 ? quoted : 'replicas'}" is declared but never used. [https://aka.ms/bicep/linter/no-unused-params]`,
  );
  const started = cpuMs();
  const masked = warnings.map(redactor(secrets));
  const ms = cpuMs() - started;
  if (masked.some((warning) => warning.includes(quoted))) throw new Error('a secret was not masked');
  return ms;
}

/** Its line breaks and signs make JSON and URLs each write it differently, which is the most work for the masking. */
function pemText(length: number): string {
  return randomBytes(length).toString('base64').replace(/.{64}/g, '$&\n').slice(0, length);
}
