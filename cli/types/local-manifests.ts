import { readFile } from 'node:fs/promises';
import { memoryFile } from '../../pkg/base/source/memory-tree.ts';
import { errorCode } from '../../pkg/base/thrown.ts';
import type { TypeDeclaration } from '../../pkg/radius/resource-types/manifest.ts';
import { readResourceTypes } from '../../release/resource-types.ts';

/** The types that manifests on disk declare. */
export async function readLocalTypes(paths: string[]): Promise<TypeDeclaration[]> {
  const manifests = paths.map(async (path) => {
    const bytes = await readFile(path).catch((error: unknown) => {
      throw new Error(
        `${path} cannot be read (${errorCode(error) ?? ''}): name a manifest of resource types`,
      );
    });
    return { path, label: path, file: memoryFile(bytes) };
  });
  return readResourceTypes(await Promise.all(manifests));
}
