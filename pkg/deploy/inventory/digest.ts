import { createHmac } from 'node:crypto';
import { canonicalJson, type Json } from '../../base/json/json.ts';

/** Keyed, because what it sums up holds secrets that a plain hash would let anyone guess at. */
export function keyedDigest(key: Buffer, value: Json, length = 12): string {
  return createHmac('sha256', key).update(canonicalJson(value)).digest('base64url').slice(0, length);
}
