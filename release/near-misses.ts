import { posix } from 'node:path';
import { type Failure, stalled } from '../pkg/base/failure.ts';
import { type FileTree, folderOf } from '../pkg/base/source/tree.ts';
import { isParameterFile } from '../pkg/bicep/stage/paths.ts';
import { misnamedFiles } from '../pkg/render/compile/discover.ts';

/**
 * Deleting a parameter file deletes its resources, but mistyping its name must not. `paths` are the files of the
 * resources that are about to go. Each that has left the source while a near miss stands in its folder, or under its
 * name in another, gives a failure, and then nothing may be deleted.
 */
export async function nearMissFailures(paths: string[], tree: FileTree): Promise<Failure[]> {
  const gone: string[] = [];
  for (const path of new Set(paths)) if (isParameterFile(path) && !(await tree.file(path))) gone.push(path);
  if (gone.length === 0) return [];

  const stem = (path: string): string => posix.parse(path).name.toLowerCase();
  return misnamedFiles(await tree.list('')).flatMap(({ path, likelyName }) => {
    const left =
      gone.find((each) => each === likelyName) ??
      gone.find((each) => folderOf(each) === folderOf(path) || stem(each) === stem(likelyName));
    if (left === undefined) return [];
    return stalled(
      'PathNotFound',
      `${left} has left, and ${path} looks like a mistyped parameter file: rename it to ${likelyName}. Nothing was deleted; to prune, delete that file or name it ${likelyName}.disabled`,
    );
  });
}
