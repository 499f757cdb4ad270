import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';

/** The example's environment puts its workloads under this name. */
export const STORY_NAME = 'demo';

/** The files of one of the three repositories in docs/examples/story. */
export async function storyFiles(
  repository: 'platform' | 'shop-app' | 'shop-params',
): Promise<Record<string, string>> {
  const folder = join(import.meta.dirname, '../../docs/examples/story', repository);
  const files = (await readdir(folder)).map(
    async (name) => [name, await readFile(join(folder, name), 'utf8')] as const,
  );
  return Object.fromEntries(await Promise.all(files));
}
