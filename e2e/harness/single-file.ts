import { join } from 'node:path';
import { build } from 'esbuild';
import { jsoncParser } from '../../scripts/bundle/plugins.ts';
import { repository } from '../stack/toolchain.ts';

/** A program of this repository as the text of one ES module, to run where the repository is not. */
export async function asSingleFile(program: string): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [join(repository, program)],
    write: false,
    bundle: true,
    platform: 'node',
    format: 'esm',
    plugins: [jsoncParser],
    banner: { js: "const require = process.getBuiltinModule('module').createRequire(import.meta.url);" },
  });
  return outputFiles.map(({ text }) => text).join('');
}
