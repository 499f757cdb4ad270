import { stat } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { shellWord } from '../../pkg/base/shell.ts';
import { formatStream } from '../data.ts';
import { log, print } from '../output.ts';
import { findCheckout } from './checkout.ts';
import { GITOPS_CONFIG } from './gitops-config.ts';
import { migration } from './migration.ts';
import { formatSteps, type Scaffold, toName } from './scaffold.ts';
import { fluxUrl } from './source.ts';
import { MAX_NAME_LENGTH, starter } from './starter.ts';
import { writeNewFiles } from './write.ts';

export interface InitFlags {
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
  const { files, manifests, warnings, steps } =
    config === undefined
      ? await starterIn(folder, namespace, flags)
      : await migrationOf(config, namespace, flags);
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

function checkFlags(namespace: string, { name, secretRef, branch }: InitFlags): void {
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
}

async function findConfig(path: string): Promise<string | undefined> {
  for (const file of [path, join(path, GITOPS_CONFIG)])
    if ((await stat(file).catch(() => undefined))?.isFile()) return file;
  if (/\.ya?ml$/i.test(path)) throw new Error(`${path} does not exist`);
  return undefined;
}

async function starterIn(folder: string, namespace: string, flags: InitFlags): Promise<Scaffold> {
  const checkout = await findCheckout(folder);
  const remote = fluxUrl(flags.url ?? checkout?.origin ?? '');
  if (flags.url !== undefined && remote === undefined)
    throw new Error('--url: Flux needs a URL like https://host/path or ssh://git@host/path, without spaces');
  if (flags.url !== undefined && remote?.hadCredentials)
    throw new Error('--url: its credentials would be committed: leave them out, and pass --secret-ref');
  const name = flags.name ?? nameOf(folder, MAX_NAME_LENGTH);
  const secretRef = flags.secretRef ?? (remote?.hadCredentials ? `${name}-auth` : undefined);
  const branch = flags.branch ?? checkout?.branch ?? 'main';
  return starter({ name, namespace, url: remote?.url, branch, secretRef }, checkout);
}

function migrationOf(config: string, namespace: string, flags: InitFlags): Promise<Scaffold> {
  if ((flags.url ?? flags.branch ?? flags.secretRef) !== undefined)
    log.warning(`no source is written: the releases use the GitRepository that serves ${config} today`);
  return migration(config, { name: flags.name ?? nameOf(dirname(config), 63), namespace });
}

function nameOf(folder: string, maxLength: number): string {
  return toName(basename(resolve(folder)), maxLength) || 'app';
}
