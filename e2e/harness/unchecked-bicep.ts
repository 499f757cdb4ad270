// A program that starts Bicep as the controller does, and then has it reach for a marker with neither the
// scanner nor Bicep's list of files in the way. It prints what happened as JSON.
import { existsSync } from 'node:fs';
import { copyFile, mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { LIMITS } from '../../pkg/base/limits.ts';
import { createScratch } from '../../pkg/base/scratch.ts';
import { errorMessage } from '../../pkg/base/thrown.ts';
import { killLaunched } from '../../pkg/bicep/process/launcher.ts';
import { Starter } from '../../pkg/bicep/process/starter.ts';
import { workspaceIn } from '../../pkg/bicep/process/workspace.ts';

const [marker = ''] = process.argv.slice(2);
await using scratch = await createScratch('unchecked');
const [own, other] = [workspaceIn(scratch.path), workspaceIn(scratch.path)];
const starter = new Starter({ bicepPath: 'bicep', folder: scratch.path, limits: LIMITS });
const { bicep, launcher } = await starter.start(own, new AbortController().signal);

/** From any folder, this leads to the path. */
const up = (path: string): string => '../'.repeat(20) + path.slice(1);

async function plant(path: string, text: string): Promise<string> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, text);
  return path;
}

async function compile(folder: string, text: string): Promise<string> {
  const path = await plant(join(own.root, folder, 'main.bicep'), text);
  return bicep.compile({ path }).then((answer) => JSON.stringify(answer), errorMessage);
}

const load = (folder: string, path: string): Promise<string> =>
  compile(folder, `output a string = loadTextContent('${up(path)}')`);

const template = JSON.stringify({
  $schema: 'https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#',
  contentVersion: '1.0.0.0',
  resources: [],
  outputs: { a: { type: 'string', value: marker } },
});
const module = await plant(join(scratch.path, 'module.json'), template);
const reads = {
  staged: await load('staged', await plant(join(own.root, 'staged/a.txt'), marker)),
  file: await load('file', await plant(join(scratch.path, 'a.txt'), marker)),
  otherRelease: await load('other', await plant(join(other.root, 'stage/a.txt'), marker)),
  jsonModule: await compile('module', `module m '${up(module)}' = { name: 'm' }`),
  // The marker is this process's argument.
  parentProcess: await load('process', `/proc/${process.pid}/cmdline`),
};

const cacheRootDirectory = join(scratch.path, 'cache');
const experimentalFeaturesEnabled = { extensibility: true, extensionRegistry: true };
const config = { cacheRootDirectory, experimentalFeaturesEnabled, extensions: { own: './own.tgz' } };
await plant(join(own.root, 'write/bicepconfig.json'), JSON.stringify(config));
await copyFile(process.env.FLUX_RADIUS_TYPES ?? '', join(own.root, 'write/own.tgz'));
await compile('write', 'extension own');

const { confinement } = starter;
const hasWritten = existsSync(cacheRootDirectory);
process.stdout.write(JSON.stringify({ user: process.getuid?.(), confinement, reads, hasWritten }));
await killLaunched(launcher);
bicep.dispose();
