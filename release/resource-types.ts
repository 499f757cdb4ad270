import { decodeFile } from '../pkg/base/text.ts';
import { canonicalJson } from '../pkg/base/json/json.ts';
import { foldId, shortId } from '../pkg/radius/ids.ts';
import { parseManifest, type TypeDeclaration } from '../pkg/radius/resource-types/manifest.ts';
import { stalled } from '../pkg/base/failure.ts';
import { describePlace, joinPath } from '../pkg/base/source/tree.ts';
import { type Inputs, sourceFor } from './render.ts';

/** Radius stores a type in one object of etcd, and parsing YAML takes many times its size in memory. */
const MAX_MANIFEST_BYTES = 1024 * 1024;

/** The types that a release's manifests declare, each once. */
export async function readResourceTypes(inputs: Inputs): Promise<TypeDeclaration[]> {
  const types = new Map<string, TypeDeclaration>();
  for (const written of inputs.release.spec.resourceTypes ?? []) {
    for (const type of await readManifest(written, inputs)) {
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

/** The template sources go first, so that whoever may edit only parameters cannot replace a definition. */
async function readManifest(written: string, inputs: Inputs): Promise<TypeDeclaration[]> {
  const { sourceRef, templateSources = [] } = inputs.release.spec;
  const places = [...templateSources, { ...sourceRef, path: '' }].map((reference) => ({
    source: sourceFor(inputs, reference),
    path: joinPath(reference.path ?? '', written),
  }));
  for (const place of places) {
    const bytes = await (await place.source.tree.file(place.path))?.read();
    if (bytes === undefined) continue;
    if (bytes.length > MAX_MANIFEST_BYTES)
      throw stalled(
        'LimitExceeded',
        `${describePlace(place)} exceeds the limit of 1 MiB for a manifest: split it`,
      );
    return parseManifest(decodeFile(bytes), place.path, describePlace(place));
  }
  const tried = places.map(describePlace).join(', ');
  throw stalled(
    'PathNotFound',
    `resourceTypes names a file that does not exist (tried ${tried}): add it, or correct the path`,
  );
}
