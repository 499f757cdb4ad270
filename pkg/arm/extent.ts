import { Secret, Unknown, type Value } from './value.ts';

export interface Extent {
  /** What the limit on a value counts: its text, and at least `PART_SIZE` for each part. */
  size: number;
  depth: number;
  /** An estimate of the memory that it would take if it shared nothing. */
  bytes: number;
}

export const PART_SIZE = 8;
const [PART_BYTES, CONTAINER_BYTES] = [16, 128];
const SCALAR: Extent = { size: PART_SIZE, depth: 0, bytes: PART_BYTES };

// Values share their parts, so a few steps can describe a tree too large ever to walk.
const extents = new WeakMap<object, Extent>();

/** `onNew` is told the memory of each array or object that has not been measured before. */
export function measure(value: Value, onNew: (bytes: number) => void): Extent {
  if (typeof value === 'string')
    return { size: Math.max(value.length, PART_SIZE), depth: 0, bytes: PART_BYTES + 2 * value.length };
  if (typeof value !== 'object' || value === null || value instanceof Unknown) return SCALAR;
  if (value instanceof Secret) return measure(value.reveal(), onNew);
  const known = extents.get(value);
  if (known) return known;

  const extent = { size: PART_SIZE, depth: 1, bytes: CONTAINER_BYTES };
  let own = CONTAINER_BYTES;
  const add = (part: Value): void => {
    const { size, depth, bytes } = measure(part, onNew);
    extent.size += size;
    extent.depth = Math.max(extent.depth, depth + 1);
    extent.bytes += bytes;
    own += depth === 0 ? bytes : PART_BYTES;
  };
  if (Array.isArray(value)) for (const item of value) add(item);
  else {
    for (const key of Object.keys(value)) {
      add(key);
      add(value[key] ?? null);
    }
  }
  onNew(own);
  extents.set(value, extent);
  return extent;
}
