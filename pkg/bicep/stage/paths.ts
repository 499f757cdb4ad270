import { describePlace, folderOf, type Place, resolvePath, type SourceFile } from '../../base/source/tree.ts';
import { explainAbsence, findFile } from '../../base/source/find.ts';
import { buildFailed, type TextFile } from '../text-file.ts';

export function isParameterFile(path: string): boolean {
  return /\.bicepparams?$/i.test(path);
}

/** Throws unless `path` is a relative path with forward slashes, as Bicep demands. */
export function checkPathSyntax(from: TextFile, offset: number, path: string): void {
  // In '.\templates\new.bicep', each backslash happens to begin an escape sequence.
  const written = path.replaceAll('\t', '\\t').replaceAll('\n', '\\n').replaceAll('\r', '\\r');
  if (written.includes('\\'))
    throw buildFailed(from, offset, `the path "${written}" has a backslash: write /`);
  if (/^(\/|[a-z]+:)/i.test(path)) {
    throw buildFailed(
      from,
      offset,
      `the path ${JSON.stringify(path)} is absolute: write it relative to this file`,
    );
  }
}

/** The file that a path in another file names. It is always in the same source. */
export async function findReferenced(
  from: TextFile,
  offset: number,
  written: string,
): Promise<[Place, SourceFile]> {
  checkPathSyntax(from, offset, written);
  const path = resolvePath(folderOf(from.path), written);
  if (path === undefined) {
    throw buildFailed(
      from,
      offset,
      `the path ${JSON.stringify(written)} leaves the source: move the file into it`,
    );
  }
  const place = { source: from.source, path };
  const found = await findFile(place);
  if (found) return found;
  throw buildFailed(from, offset, `${describePlace(place)} does not exist: ${await explainAbsence([place])}`);
}
