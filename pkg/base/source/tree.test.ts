import { mkdir, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { createScratch } from '../scratch.ts';
import { folderTree } from './folder-tree.ts';
import { memoryTree } from './memory-tree.ts';
import { foldersAbove, resolvePath } from './tree.ts';

test.each([
  ['', './', ''],
  ['', '/apps/', 'apps'],
  ['a/b', '../c//d', 'a/c/d'],
  ['a', '..', ''],
  ['', '..hidden', '..hidden'],
  ['a', '../..', undefined],
  ['a', '../../a/b', undefined],
])('from %j, %j is %j', (folder, path, expected) => {
  expect(resolvePath(folder, path)).toBe(expected);
});

test('the folders above a path end at the root', () => {
  expect([...foldersAbove('a/b/c.bicep')]).toEqual(['a/b', 'a', '']);
});

test('a folder holds only the files under it, not those that start with its name', async () => {
  const tree = memoryTree({ 'app/b/c': '', 'app/a': '', 'apps/d': '' });
  expect(await tree.list('app')).toEqual(['app/a', 'app/b/c']);
  expect(await Promise.all(['', 'app/b', 'ap', 'app/a'].map((path) => tree.hasFolder(path)))).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

test('a folder on disk has neither links nor .git, as in an artifact', async () => {
  await using scratch = await createScratch('tree-test');
  const at = (path) => join(scratch.path, path);
  for (const folder of ['.git', 'app']) {
    await mkdir(at(folder));
    await writeFile(at(`${folder}/file`), folder);
  }
  await symlink(at('app'), at('folder-link'));
  await symlink(at('app/file'), at('file-link'));

  const tree = await folderTree(scratch.path);
  expect(await tree.list('')).toEqual(['app/file']);
  expect(String(await (await tree.file('app/file')).read())).toBe('app');
  for (const path of ['.git/file', 'file-link', 'folder-link/file', 'app', 'app/file/x', 'a\0b'])
    expect([path, await tree.file(path)]).toEqual([path, undefined]);
});
