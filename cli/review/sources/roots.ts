// Finds the folder on disk that stands for the root of a release's `sourceRef`.
import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import { sourceName } from '../../../api/release.ts';
import { joinPath } from '../../../pkg/base/source/tree.ts';
import { declaredSource, type Proposal } from '../proposal.ts';
import { isPinned } from './source-spec.ts';

/** Undefined if none is given and the files pin the source to a version, which is then fetched. */
export async function ownFolder(proposal: Proposal, given: string | undefined): Promise<string | undefined> {
  const { release, manifest } = proposal;
  const path = joinPath('', release.spec.path ?? '');
  const holdsPath = (folder: string): boolean => path !== '' && existsSync(join(folder, path));
  if (given !== undefined) {
    // People also name the release's own folder, as `flux diff kustomization` has them do.
    const above = foldersUpToRepository(given).find((folder) => join(folder, path) === resolve(given));
    return checkedFolder(above === undefined || holdsPath(given) ? given : fromHere(above));
  }
  const source = declaredSource(proposal, sourceName(release, release.spec.sourceRef));
  if (source && isPinned(source)) return undefined;

  // A file that comes through a pipe is in no checkout, so the working folder is tried too.
  const starts = [...(manifest ? [dirname(manifest.file.path)] : []), '.'];
  const found = starts
    .flatMap(foldersUpToRepository)
    .find((folder) => holdsPath(folder) || isRepository(folder));
  return fromHere(found ?? '.');
}

export async function checkedFolder(folder: string): Promise<string> {
  if ((await stat(folder).catch(() => undefined))?.isDirectory()) return folder;
  throw new Error(`${folder} is not a folder: name the root of a checkout`);
}

function foldersUpToRepository(start: string): string[] {
  const folder = resolve(start);
  return isRepository(folder) || dirname(folder) === folder
    ? [folder]
    : [folder, ...foldersUpToRepository(dirname(folder))];
}

function isRepository(folder: string): boolean {
  return existsSync(join(folder, '.git'));
}

function fromHere(folder: string): string {
  return relative('.', folder) || '.';
}
