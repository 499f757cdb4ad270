import { leaves, Secret, SECRET_MASK, type Value } from '../arm/value.ts';
import { isJsonObject, type Json } from '../base/json/json.ts';
import { childPointer } from '../base/json/pointer.ts';
import { Failure } from '../base/failure.ts';

/** Masking anything shorter would garble every message, and give the secret away by doing so. */
const SHORTEST_SECRET = 4;
/** A stretch of a secret this long is masked too, since a message may cut, wrap or escape what it quotes. */
const SHORTEST_PART = 12;
/** Of a longer secret, only the whole and stretches of its start are looked for. */
const SEARCHED_LENGTH = 16_384;

/** The text of every secret in a value. */
export function secretTexts(value: Value): string[] {
  return [...leaves(value)]
    .flatMap((leaf) => (leaf instanceof Secret ? [...leaves(leaf.reveal())] : []))
    .flatMap((leaf) =>
      typeof leaf === 'string' || typeof leaf === 'number' || typeof leaf === 'bigint' ? [String(leaf)] : [],
    );
}

/** Marks the parts of a record that the JSON pointers name. */
export function concealFields(record: Json, pointers: string[] = [], path = ''): Value {
  if (pointers.includes(path)) return new Secret(record);
  if (!pointers.some((pointer) => pointer.startsWith(`${path}/`))) return record;
  const conceal = (part: Json, key: string | number): Value =>
    concealFields(part, pointers, childPointer(path, key));
  if (Array.isArray(record)) return record.map(conceal);
  if (!isJsonObject(record)) return record;
  return Object.fromEntries(Object.entries(record).map(([key, part]) => [key, conceal(part, key)]));
}

/** Radius and Bicep quote what they refuse, so their messages pass through here. */
export function redact(message: string, secrets: Iterable<string>): string {
  if (message.length < SHORTEST_SECRET) return message;
  const folded = foldCase(message);
  const isHidden = new Uint8Array(message.length);
  let parts: Map<string, number[]> | undefined;
  for (const form of new Set([...secrets].flatMap(formsOf))) {
    for (let at = folded.indexOf(form); at >= 0; at = folded.indexOf(form, at + 1))
      isHidden.fill(1, at, at + form.length);
    for (let start = 0; start + SHORTEST_PART <= Math.min(form.length, SEARCHED_LENGTH); start++) {
      const places = (parts ??= partsOf(folded)).get(form.slice(start, start + SHORTEST_PART)) ?? [];
      for (const at of places.splice(0)) isHidden.fill(1, at, at + SHORTEST_PART);
    }
  }
  return message
    .split('')
    .map((unit, at) => (!isHidden[at] ? unit : isHidden[at - 1] ? '' : SECRET_MASK))
    .join('');
}

export function redactFailure({ kind, reason, message }: Failure, secrets: Iterable<string>): Failure {
  return new Failure(kind, reason, redact(message, secrets));
}

/** As it is, and as JSON, Go, URLs and Kubernetes write it. */
function formsOf(secret: string): string[] {
  const plain = secret.trim().toWellFormed();
  if (plain.length < SHORTEST_SECRET) return [];
  const quoted = [secret, plain].map((each) => JSON.stringify(each).slice(1, -1));
  const forHtml = quoted.map((each) =>
    each.replace(/[<>&]/g, (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`),
  );
  const base64 = [secret, plain].map((each) => Buffer.from(each).toString('base64'));
  const escaped = [encodeURIComponent(plain), new URLSearchParams({ '': plain }).toString().slice(1)];
  return [secret, plain, ...quoted, ...forHtml, ...base64, ...escaped].map(foldCase);
}

/** Only ASCII, so that positions stay as they are. Radius writes names in lower case. */
function foldCase(text: string): string {
  return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

function partsOf(text: string): Map<string, number[]> {
  const starts = Array.from({ length: Math.max(text.length - SHORTEST_PART + 1, 0) }, (_, at) => at);
  return Map.groupBy(starts, (at) => text.slice(at, at + SHORTEST_PART));
}
