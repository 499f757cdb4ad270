// Paths are relative to the repository, where npm and make run this.
import { chmod, mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { build } from 'esbuild';
import manifest from '../../package.json' with { type: 'json' };
import { licencesOf } from './licences.ts';
import { builtInsOnDemand, embedManifests } from './plugins.ts';

const ENTRY_POINTS = { 'flux-radius': 'cli/main.ts', 'flux-radius-controller': 'controller/main.ts' };
export const LICENCES_FILE = 'THIRD-PARTY-LICENSES.txt';

/** Writes each executable as one file that needs only Node. `image` becomes the default of `install`. */
export async function bundleExecutables(folder: string, image?: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  const inputs: string[] = [];
  for (const [name, entryPoint] of Object.entries(ENTRY_POINTS)) {
    const outfile = join(folder, `${name}.js`);
    const { metafile } = await build({
      entryPoints: [entryPoint],
      outfile,
      bundle: true,
      platform: 'node',
      format: 'esm',
      // An old Node must be able to parse the whole file before it can be told that it is old.
      target: 'es2022',
      // Flux installs a plugin without an extension. With no import, export or top-level await left,
      // the file is both CommonJS and a module.
      banner: { js: `(async () => {\n'use strict';\n${nodeCheck(name)}` },
      footer: { js: '})();' },
      supported: { 'import-meta': false },
      logOverride: { 'empty-import-meta': 'error' },
      minifySyntax: true,
      metafile: true,
      plugins: [builtInsOnDemand, embedManifests(image)],
    });
    await chmod(outfile, 0o755);
    inputs.push(...Object.keys(metafile.inputs));
  }
  await writeFile(join(folder, LICENCES_FILE), await licencesOf(inputs));
}

function nodeCheck(name: string): string {
  const major = manifest.engines.node.replace('>=', '');
  return `if (parseInt(process.versions.node) < ${major}) {
  console.error('✗ ${name} needs Node.js ${major} or later, and this is ' + process.version + ': install it from https://nodejs.org');
  process.exit(1);
}`;
}
