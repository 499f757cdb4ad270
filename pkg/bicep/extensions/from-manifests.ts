// The manifests of a release stand in for each extension that a template loads and its source lacks.
import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { digString, stringifyJson } from '../../base/json/json.ts';
import { MIB } from '../../base/limits.ts';
import { memo } from '../../base/memo.ts';
import { findFile } from '../../base/source/find.ts';
import { memoryFile } from '../../base/source/memory-tree.ts';
import { folderOf, type Place, resolvePath, type SourceFile } from '../../base/source/tree.ts';
import type { TypeDeclaration } from '../../radius/resource-types/manifest.ts';
import { isRegistryReference } from '../registry/address.ts';
import type { Document } from '../scan/document.ts';
import { type Config, implicitExtensions } from '../stage/config.ts';
import { OTHER_VENDORS } from '../stage/mend.ts';
import { contentsOf } from './contents.ts';
import { generateExtension, providerOf, type VersionedType, versionedTypes } from './generate.ts';

const CACHED_BYTES = 8 * MIB;

const archives = new LRUCache<string, SourceFile>({ maxSize: CACHED_BYTES });
const digests = new WeakMap<TypeDeclaration[], { digest: string }>();

/** The names and paths, as a template writes them, of the extensions that have no archive. */
export async function lackingExtensions(document: Document, config: Config | undefined): Promise<string[]> {
  const { extensions, references } = document.scan;
  const lacking = new Set<string>();
  for (const name of [...implicitExtensions(config), ...extensions.map((each) => each.name)]) {
    if (name === 'radius' || OTHER_VENDORS.has(name)) continue;
    const target = digString(config?.settings, 'extensions', name);
    if (config === undefined || target === undefined || (await isAbsent(config, target))) lacking.add(name);
  }
  for (const { kind, path } of references)
    if (kind === 'extension' && (await isAbsent(document, path))) lacking.add(path);
  return [...lacking];
}

async function isAbsent({ source, path: from }: Place, target: string): Promise<boolean> {
  if (target === 'builtin:' || isRegistryReference(target)) return false;
  const path = resolvePath(folderOf(from), target);
  return path === undefined || (await findFile({ source, path })) === undefined;
}

/**
 * An archive for each lacking extension of one template. Bicep refuses a type that two extensions of a file have,
 * so the first gets all the types that no `loaded` archive has, and the others get none.
 */
export async function standIns(
  lacking: string[],
  loaded: SourceFile[],
  declarations: TypeDeclaration[],
): Promise<Map<string, SourceFile>> {
  const contents = await Promise.all(loaded.map(contentsOf));
  const taken = new Set(contents.flatMap(({ types }) => types).map((name) => name.toLowerCase()));
  const offered = versionedTypes(declarations).filter(({ name }) => !taken.has(name.toLowerCase()));
  const providers = new Set(contents.map(({ provider }) => provider));

  const made = new Map<string, SourceFile>();
  for (const [index, name] of lacking.entries()) {
    // It also refuses two extensions of one name.
    let provider = providerOf(offered[0]?.name ?? 'Types');
    while (providers.has(provider)) provider += '_';
    providers.add(provider);
    made.set(name, await archiveOf(provider, index === 0 ? offered : [], declarations));
  }
  return made;
}

async function archiveOf(
  provider: string,
  types: VersionedType[],
  declarations: TypeDeclaration[],
): Promise<SourceFile> {
  // The schemas are hashed once for a rendering, and not for each of its files.
  const { digest } = memo(digests, declarations, () => ({
    digest: hash('sha256', stringifyJson(declarations)),
  }));
  const key = [digest, provider, ...types.map(({ name }) => name)].join(' ');
  const known = archives.get(key);
  if (known) return known;
  const bytes = await generateExtension(provider, types);
  const archive = memoryFile(bytes);
  archives.set(key, archive, { size: bytes.length + key.length });
  return archive;
}
