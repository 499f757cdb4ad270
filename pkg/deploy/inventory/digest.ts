import { createHmac } from 'node:crypto';
import { canonicalJson, type Json } from '../../base/json/json.ts';

/** Keyed, because what it sums up holds secrets that a plain hash would let anyone guess at. */
export function keyedDigest(key: Buffer, value: Json, length = 12): string {
  return createHmac('sha256', key).update(canonicalJson(value)).digest('base64url').slice(0, length);
}

/** A short digest for the name of a tag, which may lose its letter case. */
export function keyedHex(key: Buffer, value: Json): string {
  return Buffer.from(keyedDigest(key, value, 8), 'base64url').toString('hex');
}
