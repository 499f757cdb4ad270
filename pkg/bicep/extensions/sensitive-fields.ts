// Which fields an extension's types call sensitive. Without a cluster, nothing else tells that of Radius's own types.
import { dig, digArray, digObject, digString, type Json } from '../../base/json/json.ts';
import { childPointer } from '../../base/json/pointer.ts';
import type { SourceFile } from '../../base/source/tree.ts';
import { readTypeFile } from './contents.ts';

export interface SensitiveFields {
  sensitivePointers(body: Json): string[];
}

/** One for each API version that the extension has of the type. */
export async function sensitiveFieldsOf(archive: SourceFile, type: string): Promise<SensitiveFields[]> {
  const bytes = await archive.read();
  const resources = Object.entries(digObject(await readTypeFile(bytes, 'index.json'), 'resources'));
  const versions = resources.filter(([name]) => name.toLowerCase().startsWith(`${type.toLowerCase()}@`));
  return Promise.all(
    versions.map(async ([, entry]) => {
      const [path = ''] = digString(entry, '$ref')?.split('#') ?? [];
      return fieldsIn(digArray(await readTypeFile(bytes, path)), entry);
    }),
  );
}

/** The types of one file refer to each other by their place in it. */
function fieldsIn(types: Json[], entry: Json): SensitiveFields {
  const follow = (reference: Json | undefined): Json | undefined =>
    types[Number(digString(reference, '$ref')?.split('#/')[1])];

  /** A value of a union may be any of its members. */
  const alternatives = (reference: Json | undefined): Set<Json | undefined> => {
    const found = new Set([follow(reference)]);
    for (const each of found) {
      const members = [...digArray(each, 'elements'), ...Object.values(digObject(each, 'elements'))];
      for (const member of members) found.add(follow(member));
    }
    return found;
  };
  const memberOf = (owner: Json | undefined, key: string): Json | undefined =>
    dig(owner, 'properties', key, 'type') ??
    dig(owner, 'baseProperties', key, 'type') ??
    dig(owner, 'itemType') ??
    dig(owner, 'additionalProperties');
  const find = (part: Json, reference: Json | undefined, pointer: string): string[] =>
    [...alternatives(reference)].flatMap((each) => {
      if (dig(each, 'sensitive') === true) return [pointer];
      if (each === undefined || typeof part !== 'object' || part === null) return [];
      return Object.entries(part).flatMap(([key, member]) =>
        find(member, memberOf(each, key), childPointer(pointer, key)),
      );
    });
  return { sensitivePointers: (body) => find(body, dig(follow(entry), 'body'), '') };
}
