import { readdirSync, readFileSync } from 'node:fs';
import { extname, join, relative } from 'node:path';
import { repository } from '../stack/toolchain.ts';

/** A fenced block of the manual, or a file under docs/examples. */
export interface Example {
  /** `docs/page.md:12`, or the file's path. */
  name: string;
  /** The page that holds the block. A file has none. */
  page?: string;
  /** The file's path, or the one that a comment on the block's first line gives. */
  path?: string;
  language: string;
  text: string;
}

const LANGUAGES: Record<string, string> = { yml: 'yaml', bicepparam: 'bicep', bicepparams: 'bicep' };
const languageOf = (word: string): string => LANGUAGES[word.toLowerCase()] ?? word.toLowerCase();

/** The contents of every file in a folder, by their path from it. */
export function filesIn(folder: string): Record<string, string> {
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));
  return Object.fromEntries(paths.sort().map((path) => [relative(folder, path), readFileSync(path, 'utf8')]));
}

export function blocksOf(page: string, markdown: string): Example[] {
  const fences = markdown.matchAll(/^([ >]*)(`{3,}|~{3,}) *(\w*).*\n((?:.*\n)*?)\1\2/gm);
  return [...fences].map(({ 1: indent = '', 3: word = '', 4: body = '', index }) => {
    const text = body.replaceAll(new RegExp(`^${indent}`, 'gm'), '');
    return {
      name: `${page}:${markdown.slice(0, index).split('\n').length}`,
      page,
      path: /^(?:#|\/\/) (\S+\.(?:ya?ml|bicep|bicepparams?))\n/.exec(text)?.[1],
      language: languageOf(word),
      text,
    };
  });
}

/** The YAML and Bicep blocks of every page, and every other file under docs/examples. */
export function findExamples(): Example[] {
  const files = Object.entries(filesIn(join(repository, 'docs')))
    .map(([path, text]): [string, string] => [`docs/${path}`, text])
    .concat([['README.md', readFileSync(join(repository, 'README.md'), 'utf8')]]);
  return files.flatMap(([path, text]) => {
    if (path.endsWith('.md'))
      return blocksOf(path, text).filter(({ language }) => /^(yaml|bicep)$/.test(language));
    if (!path.startsWith('docs/examples/')) return [];
    return [{ name: path, path, language: languageOf(extname(path).slice(1)), text }];
  });
}
