import { leaves, Secret, SECRET_MASK, type Value } from '../arm/value.ts';
import { Failure } from '../runtime/failure.ts';

/** Masking anything shorter would garble every message, and give the secret away by doing so. */
const SHORTEST_SECRET = 4;

/** The text of every secret in a value. */
export function secretTexts(value: Value): string[] {
  return [...leaves(value)]
    .flatMap((leaf) => (leaf instanceof Secret ? [...leaves(leaf.reveal())] : []))
    .flatMap((leaf) =>
      typeof leaf === 'string' || typeof leaf === 'number' || typeof leaf === 'bigint' ? [String(leaf)] : [],
    );
}

/** Radius and Bicep quote what they refuse, so their messages pass through here. */
export function redact(message: string, secrets: string[]): string {
  const forms = secrets
    .flatMap((secret) => [secret, secret.trim(), JSON.stringify(secret).slice(1, -1)])
    .filter((form) => form.length >= SHORTEST_SECRET)
    .sort((a, b) => b.length - a.length);
  return [...new Set(forms)].reduce((masked, form) => masked.replaceAll(form, SECRET_MASK), message);
}

export function redactFailure({ kind, reason, message }: Failure, secrets: string[]): Failure {
  return new Failure(kind, reason, redact(message, secrets));
}
