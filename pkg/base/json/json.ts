/** JSON whose integers are exact: a `number` where that is safe, a `bigint` beyond. */
export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

// Node 24 has these, but TypeScript's library does not describe them yet.
const exactJson = JSON as unknown as {
  parse(text: string, reviver: (key: string, value: Json, context: { source?: string }) => Json): Json;
  rawJSON(text: string): unknown;
};

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The one representation of an integer, so that `===` compares integers. */
export function integer(value: bigint): number | bigint {
  const approximate = Number(value);
  return Number.isSafeInteger(approximate) ? approximate : value;
}

/** `JSON.parse` without rounding 64-bit integers. */
export function parseJson(text: string): Json {
  // A reviver is several times slower, and only 16 digits or more can be rounded.
  if (!/(?:^|[\s:,[])-?\d{16}/.test(text)) return JSON.parse(text) as Json;
  return parseWithSource(text, (value, source) =>
    typeof value === 'number' && /^-?\d+$/.test(source) ? integer(BigInt(source)) : value,
  );
}

/** `JSON.parse` with a reviver that is given the text of each scalar. */
export function parseWithSource(text: string, revive: (value: Json, source: string) => Json): Json {
  return exactJson.parse(text, (_key, value, { source = '' }) => revive(value, source));
}

/** `JSON.stringify` that writes a `bigint` as a number. */
export function stringifyJson(value: unknown, indent?: number): string {
  try {
    // Several times faster without a replacer, and it throws at a bigint.
    return JSON.stringify(value, undefined, indent);
  } catch {
    return JSON.stringify(
      value,
      (_key, item: unknown) => (typeof item === 'bigint' ? exactJson.rawJSON(item.toString()) : item),
      indent,
    );
  }
}

/** The same text for the same data, whatever the order of its keys. */
export function canonicalJson(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(',')}]`;
  if (!isJsonObject(value)) return typeof value === 'bigint' ? String(value) : JSON.stringify(value);
  const members = Object.keys(value)
    .sort()
    .map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key] as Json)}`);
  return `{${members.join(',')}}`;
}

/** The value under a chain of keys, or undefined where the chain breaks. */
export function dig(value: Json | undefined, ...keys: string[]): Json | undefined {
  let current = value;
  for (const key of keys) {
    if (!isJsonObject(current) || !Object.hasOwn(current, key)) return undefined;
    current = current[key];
  }
  return current;
}

export function digString(value: Json | undefined, ...keys: string[]): string | undefined {
  const found = dig(value, ...keys);
  return typeof found === 'string' ? found : undefined;
}

/** The object under a chain of keys, or an empty one. */
export function digObject(value: Json | undefined, ...keys: string[]): JsonObject {
  const found = dig(value, ...keys);
  return isJsonObject(found) ? found : {};
}

/** The array under a chain of keys, or an empty one. */
export function digArray(value: Json | undefined, ...keys: string[]): Json[] {
  const found = dig(value, ...keys);
  return Array.isArray(found) ? found : [];
}
