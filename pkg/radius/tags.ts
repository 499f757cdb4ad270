// The tags that a release puts on its resources, and the one that a user puts there.
import { digObject, digString, type JsonObject } from '../base/json/json.ts';
import { traitsOf } from './ids.ts';

export const OWNER_TAG = 'flux-radius-owner';
export const PRUNE_TAG = 'flux-radius-prune';
const WRITE_TAG_PREFIX = 'flux-radius-write-';

export function ownerOf(record: JsonObject): string | undefined {
  return digString(record, 'tags', OWNER_TAG);
}

export function isPruneDisabled(record: JsonObject | undefined): boolean {
  return digString(record, 'tags', PRUNE_TAG) === 'disabled';
}

export function withOwnerTag(body: JsonObject, owner: string): JsonObject {
  return { ...body, tags: { ...digObject(body, 'tags'), [OWNER_TAG]: owner } };
}

/** Bicep's types for a dynamic type have no `tags`, so its prune tag is set through Radius's API, and a write has to keep it. */
export function keepingPruneTag(id: string, body: JsonObject, record: JsonObject | undefined): JsonObject {
  const kept = traitsOf(id).family === 'dynamic' ? digString(record, 'tags', PRUNE_TAG) : undefined;
  return kept === undefined ? body : { ...body, tags: { [PRUNE_TAG]: kept, ...digObject(body, 'tags') } };
}

/**
 * Marks a body so that its record will show which write made it. The token is in the tag's name and
 * the value is empty, because every version of `flux radius diff` leaves empty values out.
 */
export function withWriteTag(body: JsonObject, token: string): JsonObject {
  return { ...body, tags: { ...digObject(body, 'tags'), [WRITE_TAG_PREFIX + token]: '' } };
}

export function hasWriteTag(record: JsonObject, token: string): boolean {
  return Object.hasOwn(digObject(record, 'tags'), WRITE_TAG_PREFIX + token);
}

/** A token ends in the mark of the seed that the body's generated values came from. */
export function hasSeedMark(record: JsonObject, mark: string): boolean {
  return writeTagsOf(record).some((name) => name.endsWith(mark));
}

export function writeTagsOf(record: JsonObject): string[] {
  return Object.keys(digObject(record, 'tags')).filter((name) => name.startsWith(WRITE_TAG_PREFIX));
}

export function withoutWriteTag(record: JsonObject): JsonObject {
  const all = Object.entries(digObject(record, 'tags'));
  const others = all.filter(([name]) => !name.startsWith(WRITE_TAG_PREFIX));
  return others.length === all.length ? record : { ...record, tags: Object.fromEntries(others) };
}
