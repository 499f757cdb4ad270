// Paths are relative to the repository, where npm and make run this.
import { chmod, mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { build, type BuildOptions, type Plugin } from 'esbuild';
import manifest from '../../package.json' with { type: 'json' };
import { licencesOf } from './licences.ts';
import { builtInsOnDemand, compiledOnDemand, embedManifests, jsoncParser } from './plugins.ts';

const ENTRY_POINTS = { 'flux-radius': 'cli/main.ts', 'flux-radius-controller': 'controller/main.ts' };
/** Packages that are most of the code and no use to `--help` or to completion, each with what is taken from it. */
const ON_DEMAND = {
  // All that pkg/kube/connection.ts imports. The rest would triple its size.
  '@kubernetes/client-node': '{ KubeConfig }',
  '@marcbachmann/cel-js': '*',
  'ajv/dist/2020.js': '{ Ajv2020 }',
  ajv: '{ Ajv }',
  'bicep-node': '{ Bicep }',
  croner: '{ Cron }',
  re2js: '{ RE2JS }',
  yaml: '*',
};
export const LICENCES_FILE = 'THIRD-PARTY-LICENSES.txt';

const COMMON = {
  bundle: true,
  platform: 'node',
  // An old Node must be able to parse the whole file before it can be told that it is old.
  target: 'es2022',
  // Names are kept, for stack traces.
  minifySyntax: true,
  minifyWhitespace: true,
  legalComments: 'none',
  metafile: true,
} satisfies BuildOptions;

/** Writes each executable as one file that needs only Node. `image` becomes the default of `install`. */
export async function bundleExecutables(folder: string, image?: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  const inputs: string[] = [];
  const onDemand: Plugin[] = [];
  for (const [name, exports] of Object.entries(ON_DEMAND)) {
    const stdin = { contents: `export ${exports} from '${name}';`, resolveDir: '.' };
    const built = await build({ ...COMMON, stdin, format: 'cjs', write: false, plugins: [builtInsOnDemand] });
    onDemand.push(compiledOnDemand(name, built.outputFiles.map(({ text }) => text).join('')));
    inputs.push(...Object.keys(built.metafile.inputs));
  }

  for (const [name, entryPoint] of Object.entries(ENTRY_POINTS)) {
    const outfile = join(folder, `${name}.js`);
    const { metafile } = await build({
      ...COMMON,
      entryPoints: [entryPoint],
      outfile,
      format: 'esm',
      // Flux installs a plugin without an extension. With no import, export or top-level await left,
      // the file is both CommonJS and a module.
      banner: { js: `(async () => {\n'use strict';\n${nodeCheck(name)}` },
      footer: { js: '})();' },
      supported: { 'import-meta': false },
      logOverride: { 'empty-import-meta': 'error' },
      // Node prints the whole line of an uncaught error.
      lineLimit: 200,
      plugins: [builtInsOnDemand, jsoncParser, embedManifests(image), ...onDemand],
    });
    await chmod(outfile, 0o755);
    inputs.push(...Object.keys(metafile.inputs));
  }
  await writeFile(join(folder, LICENCES_FILE), await licencesOf(inputs));
}

function nodeCheck(name: string): string {
  const major = manifest.engines.node.replace('>=', '');
  return `if (parseInt(process.versions.node) < ${major}) {
  console.error('\\u2717 ${name} needs Node.js ${major} or later, and this is ' + process.version + ': install it from https://nodejs.org');
  process.exit(1);
}`;
}
