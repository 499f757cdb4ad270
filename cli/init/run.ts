import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { shellWord } from '../../pkg/base/shell.ts';
import { folderTree } from '../../pkg/base/source/folder-tree.ts';
import { extensionOf } from '../../pkg/base/source/tree.ts';
import { isParameterFile } from '../../pkg/bicep/stage/paths.ts';
import { formatStream } from '../data.ts';
import { log, print } from '../output.ts';
import { adoption } from './adopt/adoption.ts';
import type { PlacementFlags } from './adopt/placement.ts';
import { survey } from './adopt/survey.ts';
import { type Checkout, findCheckout, untrackedFiles } from './checkout.ts';
import type { Model } from './environment.ts';
import { GITOPS_CONFIG } from './gitops-config.ts';
import { migration } from './migration.ts';
import { formatSteps, type Scaffold, toName } from './scaffold.ts';
import { fluxUrl } from './source.ts';
import { MAX_NAME_LENGTH, starter } from './starter.ts';
import type { NewSource } from './with-source.ts';
import { writeNewFiles } from './write.ts';

export interface InitFlags extends PlacementFlags {
  types?: Model;
  name?: string;
  url?: string;
  branch?: string;
  secretRef?: string;
  export?: boolean;
}

export async function initialise(path: string, namespace: string, flags: InitFlags): Promise<void> {
  checkFlags(namespace, flags);
  const config = await findConfig(path);
  const folder = config === undefined ? path : dirname(config);
  const {
    files,
    manifests,
    notes = [],
    warnings,
    steps,
  } = config === undefined
    ? await scaffoldIn(folder, namespace, flags)
    : await migrationOf(config, namespace, flags);
  for (const note of notes) log.action(note);
  for (const warning of warnings) log.warning(warning);
  if (flags.export) {
    print(formatStream(Object.values(manifests).flat(), 'yaml'));
    return;
  }

  const documents = Object.entries(manifests).map(
    ([file, objects]) => [file, formatStream(objects, 'yaml')] as const,
  );
  await writeNewFiles(folder, { ...files, ...Object.fromEntries(documents) });
  const enter = {
    purpose: 'Go to the files:',
    commands: [`cd ${shellWord(isAbsolute(folder) ? folder : `./${join(folder)}`)}`],
  };
  print(formatSteps(resolve(folder) === process.cwd() ? steps : [enter, ...steps]));
}

function checkFlags(namespace: string, { name, secretRef, branch, group, takeOwnership }: InitFlags): void {
  for (const [flag, value] of Object.entries({
    '--namespace': namespace,
    '--name': name,
    '--secret-ref': secretRef,
  })) {
    if (value !== undefined && !/^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$/.test(value))
      throw new Error(
        `${flag}: ${JSON.stringify(value)} cannot be a name: use lower-case letters, digits and hyphens`,
      );
  }
  if (branch !== undefined && !/^(?!-)[^\s\p{Cc}~^:?*[\\]+$/u.test(branch))
    throw new Error(`--branch: ${JSON.stringify(branch)} cannot be a Git branch`);
  if (takeOwnership && group === undefined)
    throw new Error(
      '--take-ownership needs the --group that the resources are in: rad group list shows them',
    );
}

async function findConfig(path: string): Promise<string | undefined> {
  if (extensionOf(path) === '.bicep' || isParameterFile(path))
    throw new Error(`init takes a folder, and finds the templates in it: name ${dirname(path)}`);
  for (const file of [path, join(path, GITOPS_CONFIG)])
    if ((await stat(file).catch(() => undefined))?.isFile()) return file;
  if (/\.ya?ml$/i.test(path)) throw new Error(`${path} does not exist`);
  return undefined;
}

/** For the templates that the folder has or, if it has none to deploy, the starter. */
async function scaffoldIn(folder: string, namespace: string, flags: InitFlags): Promise<Scaffold> {
  const checkout = await findCheckout(folder);
  const source = newSource(folder, namespace, checkout, flags);
  if (!existsSync(folder)) return starterFor(source, checkout, flags);

  const files = { tree: await folderTree(folder), describe: (path: string) => join(folder, path) };
  const found = await survey(
    { source: files, path: '' },
    checkout && (await untrackedFiles(folder, 'ignored')),
  );
  if (found.entries.length > 0) {
    refuseFlags({ '--types': flags.types }, 'the starter, and this folder has templates of its own');
    const fresh = checkout && (await untrackedFiles(folder, 'new'));
    const isCommitted =
      fresh !== undefined && !found.entries.some(({ document }) => fresh.has(document.path));
    return adoption({ folder: files, checkout, isCommitted }, found, source, flags);
  }
  // The file that cannot be read may be the very application.
  if (found.faults.length > 0) throw new Error(found.faults.join('\n'));

  const scaffold = starterFor(source, checkout, flags);
  if (found.files.includes('bicepconfig.json')) delete scaffold.files['bicepconfig.json'];
  return { ...scaffold, notes: found.leftOut };
}

function starterFor(source: NewSource, checkout: Checkout | undefined, flags: InitFlags): Scaffold {
  refuseFlags(placementFlags(flags), 'templates that exist, and none was found to deploy');
  return starter(source, checkout, flags.types);
}

function placementFlags({ group, environment, application }: InitFlags): Record<string, unknown> {
  return { '--group': group, '--environment': environment, '--application': application };
}

function refuseFlags(flags: Record<string, unknown>, purpose: string): void {
  const given = Object.keys(flags).find((flag) => flags[flag] !== undefined);
  if (given !== undefined)
    throw new Error(`${given} is for ${purpose}: leave it out, or name another folder`);
}

function newSource(
  folder: string,
  namespace: string,
  checkout: Checkout | undefined,
  flags: InitFlags,
): NewSource {
  const remote = fluxUrl(flags.url ?? checkout?.origin ?? '');
  if (flags.url !== undefined && remote === undefined)
    throw new Error('--url: Flux needs a URL like https://host/path or ssh://git@host/path, without spaces');
  if (flags.url !== undefined && remote?.hadCredentials)
    throw new Error('--url: its credentials would be committed: leave them out, and pass --secret-ref');
  const name = flags.name ?? nameOf(folder, MAX_NAME_LENGTH);
  const secretRef = flags.secretRef ?? (remote?.hadCredentials ? `${name}-auth` : undefined);
  const branch = flags.branch ?? checkout?.branch ?? 'main';
  return { name, namespace, url: remote?.url, branch, secretRef };
}

function migrationOf(config: string, namespace: string, flags: InitFlags): Promise<Scaffold> {
  refuseFlags({ ...placementFlags(flags), '--types': flags.types }, `a folder without ${GITOPS_CONFIG}`);
  if ((flags.url ?? flags.branch ?? flags.secretRef) !== undefined)
    log.warning(`no source is written: the releases use the GitRepository that serves ${config} today`);
  return migration(config, { name: flags.name ?? nameOf(dirname(config), 63), namespace });
}

function nameOf(folder: string, maxLength: number): string {
  return toName(basename(resolve(folder)), maxLength) || 'app';
}
