import type { DataObject } from './objects.ts';

/** The text under one key of a Secret. Other keys are not looked at, so they may hold any bytes. */
export function secretText({ data = {} }: DataObject, key: string): string | undefined {
  return decode(data, key);
}

/** The text under one key of a ConfigMap, whether that is in `data` or in `binaryData`. */
export function configMapText({ data = {}, binaryData = {} }: DataObject, key: string): string | undefined {
  return Object.hasOwn(data, key) ? data[key] : decode(binaryData, key);
}

/** A password with one replaced byte is a wrong password, so nothing is replaced or guessed. */
function decode(encoded: Record<string, string>, key: string): string | undefined {
  if (!Object.hasOwn(encoded, key)) return undefined;
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(Buffer.from(encoded[key] ?? '', 'base64'));
  } catch {
    // The caller puts the object's name before this message.
    throw new Error(`has a value under the key "${key}" that is not UTF-8 text: store it as UTF-8`);
  }
}
