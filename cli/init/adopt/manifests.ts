import { Failure } from '../../../pkg/base/failure.ts';
import type { Source } from '../../../pkg/base/source/tree.ts';
import { decodeFile } from '../../../pkg/base/text.ts';
import { foldId, typeId } from '../../../pkg/radius/ids.ts';
import { readResourceTypes } from '../../../release/resource-types.ts';

/** The manifests that declare any of these types, with one for each type, and the faults of those that seem to. */
export async function manifestsFor(
  types: string[],
  source: Source,
  files: string[],
): Promise<{ paths: string[]; faults: string[] }> {
  const undeclared = new Map(types.map((type) => [foldId(typeId(type)), type.split('/')]));
  const [paths, faults]: [string[], string[]] = [[], []];
  for (const path of files.filter((each) => /\.ya?ml$/i.test(each))) {
    const file = await source.tree.file(path);
    const text = file ? decodeFile(await file.read()) : '';
    const namesOne = undeclared.values().some((words) => words.every((word) => text.includes(word)));
    if (file === undefined || !namesOne || !/^["']?types["']?\s*:/m.test(text)) continue;
    try {
      const declared = await readResourceTypes([{ path, label: source.describe(path), file }]);
      if (declared.filter(({ id }) => undeclared.delete(foldId(id))).length > 0) paths.push(path);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      faults.push(error.message);
    }
  }
  return { paths, faults };
}
