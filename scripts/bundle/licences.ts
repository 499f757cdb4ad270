import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';

/** The notices of the packages that these files belong to, which a bundle must carry with it. */
export async function licencesOf(files: string[]): Promise<string> {
  const folders = new Set(files.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  const notices = await Promise.all([...folders].sort().map(noticeOf));
  return notices.join(`\n${'-'.repeat(80)}\n\n`);
}

async function noticeOf(folder: string): Promise<string> {
  const read = (file: string): Promise<string> => readFile(join(folder, file), 'utf8');
  const { name, version, license } = JSON.parse(await read('package.json')) as Record<string, string>;
  const files = (await readdir(folder)).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  const title = [name, version, license].filter(Boolean).join(' ');
  return `${[title, ...(await Promise.all(files.map(read)))].join('\n\n')}\n`;
}
