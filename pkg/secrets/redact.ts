import { leaves, Secret, SECRET_MASK, type Value } from '../arm/value.ts';
import { isJsonObject, type Json } from '../base/json/json.ts';
import { childPointer } from '../base/json/pointer.ts';
import { Failure } from '../base/failure.ts';
import { StretchIndex } from './stretch-index.ts';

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

/**
 * Radius and Bicep quote what they refuse, so their messages pass through the function that this returns.
 * It indexes the secrets at the first message. Each later message costs only as much as it is long.
 */
export function redactor(secrets: Iterable<string>): (message: string) => string {
  const texts = new Set(secrets);
  let search: Search | undefined;
  return (message) => {
    if (message.length < SHORTEST_SECRET || texts.size === 0) return message;
    const { indexes, longForms } = (search ??= prepareSearch(texts));
    const folded = foldCase(message);
    const isHidden = new Uint8Array(message.length);
    for (const index of indexes) index.search(folded, (at) => isHidden.fill(1, at, at + index.length));
    for (const form of longForms) {
      for (let at = folded.indexOf(form); at >= 0; at = folded.indexOf(form, at + 1))
        isHidden.fill(1, at, at + form.length);
    }
    return withMasks(message, isHidden);
  };
}

/** Masks one message. For several, make one `redactor`. */
export function redact(message: string, secrets: Iterable<string>): string {
  return redactor(secrets)(message);
}

/** Whether a short text has a whole secret in it, in any letter case. It needs no index, unlike `redact`. */
export function quotesSecret(text: string, secrets: Iterable<string>): boolean {
  const folded = foldCase(text);
  return [...secrets]
    .map((secret) => secret.trim())
    .filter(({ length }) => length >= SHORTEST_SECRET && length <= text.length)
    .some((secret) => folded.includes(foldCase(secret)));
}

export function redactFailure({ kind, reason, message }: Failure, secrets: Iterable<string>): Failure {
  return new Failure(kind, reason, redact(message, secrets));
}

interface Search {
  /** One finds the stretches of all longer forms, and one for each length finds the short forms whole. */
  indexes: StretchIndex[];
  /** The forms of which only the start is indexed. */
  longForms: string[];
}

function prepareSearch(secrets: Set<string>): Search {
  const forms = [...new Set([...secrets].flatMap(formsOf))].map(foldCase);
  const starts = forms.map((form) => form.slice(0, SEARCHED_LENGTH));
  const byLength = Map.groupBy(starts, (start) => Math.min(start.length, SHORTEST_PART));
  return {
    indexes: [...byLength].map(([length, texts]) => new StretchIndex(texts, length)),
    longForms: forms.filter((form) => form.length > SEARCHED_LENGTH),
  };
}

/** Puts one mask in the place of each run of hidden characters. */
function withMasks(message: string, isHidden: Uint8Array): string {
  let [masked, shownFrom] = ['', 0];
  for (let at = isHidden.indexOf(1); at >= 0; at = isHidden.indexOf(1, shownFrom)) {
    masked += message.slice(shownFrom, at) + SECRET_MASK;
    shownFrom = isHidden.indexOf(0, at);
    if (shownFrom < 0) return masked;
  }
  return masked + message.slice(shownFrom);
}

/** A secret as it is, and as JSON, Go, URLs and Kubernetes write it. */
function formsOf(secret: string): string[] {
  const plain = secret.trim().toWellFormed();
  if (plain.length < SHORTEST_SECRET) return [];
  const quoted = [secret, plain].map((each) => JSON.stringify(each).slice(1, -1));
  const forHtml = quoted.map((each) =>
    each.replace(/[<>&]/g, (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`),
  );
  const base64 = [secret, plain].map((each) => Buffer.from(each).toString('base64'));
  const escaped = [encodeURIComponent(plain), new URLSearchParams({ '': plain }).toString().slice(1)];
  return [secret, plain, ...quoted, ...forHtml, ...base64, ...escaped];
}

/** Radius writes names in lower case. Only ASCII letters are folded, since others may change their length. */
function foldCase(text: string): string {
  return text.replace(/\p{ASCII}+/gu, (ascii) => ascii.toLowerCase());
}
