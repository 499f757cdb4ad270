import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { dirname, relative, resolve, sep } from 'node:path';
import { promisify } from 'node:util';

/** What Git knows of the repository that a folder is in. */
export interface Checkout {
  /** The folder's path in the repository: empty, or ending in a slash. */
  prefix: string;
  origin: string | undefined;
  branch: string | undefined;
}

/** The folder need not exist yet. Undefined outside a repository, or without Git. */
export async function findCheckout(folder: string): Promise<Checkout | undefined> {
  let existing = resolve(folder);
  while (!existsSync(existing)) existing = dirname(existing);
  const git = (...args: string[]): Promise<string | undefined> =>
    promisify(execFile)('git', args, { cwd: existing }).then(
      ({ stdout }) => stdout.replace(/\n$/, '') || undefined,
      () => undefined,
    );
  const [root, origin, branch] = await Promise.all([
    git('rev-parse', '--show-toplevel'),
    git('remote', 'get-url', 'origin'),
    git('branch', '--show-current'),
  ]);
  if (root === undefined) return undefined;
  const path = relative(root, resolve(await realpath(existing), relative(existing, folder)));
  return { prefix: path && `${path.replaceAll(sep, '/')}/`, origin, branch };
}

/** The templates, parameter files and manifests under a folder that Git does not track: those that it ignores, or the others. */
export async function untrackedFiles(folder: string, which: 'ignored' | 'new'): Promise<Set<string>> {
  const patterns = ['*.bicep', '*.bicepparam', '*.yaml', '*.yml'];
  const flags = ['-z', '--others', '--exclude-standard', ...(which === 'ignored' ? ['--ignored'] : [])];
  const args = ['ls-files', ...flags, '--', ...patterns];
  const { stdout } = await promisify(execFile)('git', args, { cwd: folder, maxBuffer: Infinity });
  return new Set(stdout.split('\0'));
}
