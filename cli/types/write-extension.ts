import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { generateExtension, providerOf, versionedTypes } from '../../pkg/bicep/extensions/generate.ts';
import { log } from '../output.ts';
import { readLocalTypes } from './local-manifests.ts';

/** It replaces the archive of an earlier run, so the ending keeps a slip from replacing a manifest or a template. */
export async function writeExtension(manifests: string[], output: string): Promise<void> {
  if (!/\.(tgz|tar\.gz)$/i.test(output))
    throw new Error(`--output: ${output} is no name for an archive: give it the ending .tgz`);
  const types = versionedTypes(await readLocalTypes(manifests));
  const archive = await generateExtension(providerOf(types[0]?.name ?? ''), types);
  await mkdir(dirname(output), { recursive: true });
  await writeFile(output, archive);
  log.generate(`${output}, with ${types.map(({ name }) => name).join(', ')}`);
}
