import { LRUCache } from 'lru-cache';
import { decodeFile } from '../pkg/base/text.ts';
import { canonicalJson, stringifyJson } from '../pkg/base/json/json.ts';
import { foldId, shortId } from '../pkg/radius/ids.ts';
import { parseManifest, type TypeDeclaration } from '../pkg/radius/resource-types/manifest.ts';
import { stalled } from '../pkg/base/failure.ts';
import { describePlace, joinPath, type Place, type SourceFile } from '../pkg/base/source/tree.ts';

export interface Manifest {
  /** In its source. */
  path: string;
  /** How messages name it. */
  label: string;
  file: SourceFile;
}

/** Radius stores a type in one object of etcd, and parsing YAML takes many times its size in memory. */
const MAX_MANIFEST_BYTES = 1024 * 1024;
const CACHED_CHARACTERS = 4_000_000;

const parsed = new LRUCache<string, TypeDeclaration[]>({
  maxSize: CACHED_CHARACTERS,
  sizeCalculation: (types) => stringifyJson(types).length,
});

/** Takes each from the first folder that has it. */
export async function findManifests(paths: string[], folders: Place[]): Promise<Manifest[]> {
  const manifests: Manifest[] = [];
  for (const written of paths) {
    const places = folders.map(({ source, path }) => ({ source, path: joinPath(path, written) }));
    manifests.push(await firstOf(places));
  }
  return manifests;
}

async function firstOf(places: Place[]): Promise<Manifest> {
  for (const place of places) {
    const file = await place.source.tree.file(place.path);
    if (file) return { path: place.path, label: describePlace(place), file };
  }
  const tried = places.map(describePlace).join(', ');
  throw stalled(
    'PathNotFound',
    `resourceTypes names a file that does not exist (tried ${tried}): add it, or correct the path`,
  );
}

/** The types that the manifests declare, each once. They are shared, so they must not be changed. */
export async function readResourceTypes(manifests: Manifest[]): Promise<TypeDeclaration[]> {
  const types = new Map<string, TypeDeclaration>();
  for (const manifest of manifests) {
    for (const type of await readManifest(manifest)) {
      const earlier = types.get(foldId(type.id));
      if (earlier && canonicalJson(earlier.definition) !== canonicalJson(type.definition))
        throw stalled(
          'DuplicateResource',
          `${type.at}: ${shortId(type.id)} is declared differently at ${earlier.at}: keep one`,
        );
      types.set(foldId(type.id), earlier ?? type);
    }
  }
  return [...types.values()];
}

async function readManifest({ path, label, file }: Manifest): Promise<TypeDeclaration[]> {
  const key = JSON.stringify([file.digest, path, label]);
  const known = parsed.get(key);
  if (known) return known;
  const bytes = await file.read();
  if (bytes.length > MAX_MANIFEST_BYTES)
    throw stalled('LimitExceeded', `${label} exceeds the limit of 1 MiB for a manifest: split it`);
  const types = parseManifest(decodeFile(bytes), path, label);
  parsed.set(key, types);
  return types;
}
