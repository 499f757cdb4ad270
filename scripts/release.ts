// Writes the files of a release. Usage: release.ts <repository URL> <image repository> <folder>
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { copyFile, cp, mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseDocument } from 'yaml';
import manifest from '../package.json' with { type: 'json' };
import { toYaml } from '../pkg/base/json/yaml.ts';
import { createScratch } from '../pkg/base/scratch.ts';
import { bundleExecutables, LICENCES_FILE } from './bundle/executables.ts';

const [home, imageRepository, folder] = process.argv.slice(2);
if (!home || !imageRepository || !folder) {
  console.error('usage: release.ts <repository URL> <image repository> <folder>');
  process.exit(2);
}
const { name: bin, version, description, license } = manifest;
await using scratch = await createScratch('flux-radius-release');
await mkdir(folder, { recursive: true });

const plugin = join(folder, bin);
await bundleExecutables(scratch.path, `${imageRepository}:${version}`);
await copyFile(join(scratch.path, `${bin}.js`), plugin);
await copyFile(join(scratch.path, LICENCES_FILE), join(folder, LICENCES_FILE));

const installYaml = execFileSync(process.execPath, [
  plugin,
  'install',
  '--export',
  '--namespace=flux-system',
]);
await writeFile(join(folder, 'install.yaml'), installYaml);

const chart = join(scratch.path, 'chart');
await cp('deploy/chart', chart, { recursive: true });
const values = parseDocument(await readFile(join(chart, 'values.yaml'), 'utf8'));
values.setIn(['image', 'repository'], imageRepository);
await writeFile(join(chart, 'values.yaml'), values.toString());
execFileSync('helm', ['package', chart, '--destination', scratch.path]);
// Helm gives its archive the same name as npm does.
await copyFile(join(scratch.path, `${bin}-${version}.tgz`), join(folder, `${bin}-chart-${version}.tgz`));

// With these two, the release's download folder is a catalog for `flux plugin install`.
const apiVersion = 'cli.fluxcd.io/v1beta1';
const entry = { name: 'radius', description, homepage: home, source: home };
const download = {
  url: `${home}/releases/download/v${version}/${bin}`,
  checksum: `sha256:${await sha256(plugin)}`,
};
const platforms = ['linux', 'darwin'].flatMap((os) =>
  ['amd64', 'arm64'].map((arch) => ({ os, arch, ...download })),
);
await writeFile(
  join(folder, 'radius.yaml'),
  toYaml({ apiVersion, kind: 'Plugin', ...entry, bin, versions: [{ version, platforms }] }),
);
await writeFile(
  join(folder, 'catalog.yaml'),
  toYaml({ apiVersion, kind: 'PluginCatalog', plugins: [{ ...entry, license }] }),
);

const files = (await readdir(folder)).filter((file) => file !== 'checksums.txt').sort();
const sums = await Promise.all(files.map(async (file) => `${await sha256(join(folder, file))}  ${file}\n`));
await writeFile(join(folder, 'checksums.txt'), sums.join(''));

async function sha256(file: string): Promise<string> {
  return createHash('sha256')
    .update(await readFile(file))
    .digest('hex');
}
