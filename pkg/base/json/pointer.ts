import { isJsonObject, type Json } from './json.ts';

export function pointerSegments(pointer: string): string[] {
  return pointer
    .split('/')
    .slice(1)
    .map((segment) => segment.replaceAll('~1', '/').replaceAll('~0', '~'));
}

export function childPointer(pointer: string, key: string | number): string {
  return `${pointer}/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`;
}

/** A copy without what the JSON pointers name, and without the objects that this leaves empty. */
export function omitPointers(value: Json, pointers: string[]): Json {
  return pointers.reduce<Json>((rest, pointer) => omit(rest, pointerSegments(pointer)) ?? null, value);
}

function omit(value: Json, [key, ...rest]: string[]): Json | undefined {
  if (key === undefined) return undefined;
  if (Array.isArray(value))
    return value.map((item, index) => (String(index) === key ? (omit(item, rest) ?? null) : item));
  if (!isJsonObject(value)) return value;
  const members = Object.entries(value).flatMap(([name, member]): [string, Json][] => {
    const kept = name === key ? omit(member, rest) : member;
    return kept === undefined ? [] : [[name, kept]];
  });
  return members.length === 0 ? undefined : Object.fromEntries(members);
}
