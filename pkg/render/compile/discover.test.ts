import { mkdir, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { createScratch } from '../../base/scratch.ts';
import { folderTree } from '../../base/source/folder-tree.ts';
import { recordingTree } from '../../base/source/recording-tree.ts';
import { memorySource } from '../../bicep/testing/test-compiler.ts';
import { failureOf } from '../../base/testing/failure-of.ts';
import { discover } from './discover.ts';

const [DEV, PROD, NESTED] = [
  'apps/a.dev.bicepparam',
  'apps/a.prod.BicepParams',
  'apps/eu/.b.prod.bicepparam',
];
const others = [
  'apps/a.bicep',
  'apps/._a.dev.bicepparam',
  'apps/a.bicepparam.bak',
  'lib/m.bicep',
  'README.md',
];
const source = memorySource(Object.fromEntries([DEV, PROD, NESTED, ...others].map((path) => [path, ''])));

test.each([
  [{ path: './' }, [DEV, PROD, NESTED]],
  [{ path: '/apps/eu/' }, [NESTED]],
  [{ path: DEV, exclude: ['**'] }, [DEV]],
  [{ path: 'apps/a.bicep' }, ['apps/a.bicep']],
  [{ path: 'apps', include: ['**/*.prod.*'] }, [PROD, NESTED]],
  [{ path: 'apps', include: ['*.prod.*'] }, [PROD]],
  [{ path: 'apps', include: ['./eu/', '*.{dev,test}.*'] }, [DEV, NESTED]],
  [{ path: 'apps', include: ['./'], exclude: ['eu', ''] }, [DEV, PROD]],
  [{ path: 'apps', include: ['.'] }, [DEV, PROD, NESTED]],
])('%j selects %j', async (selection, paths) => {
  expect((await discover(source, selection)).paths).toEqual(paths);
});

test.each([
  [
    { path: 'lib' },
    'lib holds no parameter file, so nothing is deployed and what was is pruned: add a .bicepparam file for each template to deploy',
  ],
  [{ path: '.', include: ['nothing'] }, 'include and exclude select no parameter file in ./'],
])('%j selects nothing, and says why', async (selection, emptyBecause) => {
  expect(await discover(source, selection)).toEqual({ paths: [], emptyBecause, warnings: [] });
});

test.each([
  [{ path: 'app' }, 'app does not exist: correct the path'],
  [{ path: '../apps' }, 'leaves the source'],
  [{ path: 'README.md' }, 'README.md is not a folder'],
  [{ path: 'apps', include: ['**', '!eu'] }, 'the glob "!eu" is negated'],
])('%j stalls', async (selection, message) => {
  expect(await failureOf(discover(source, selection))).toMatchObject({
    reason: 'PathNotFound',
    message: expect.stringContaining(message),
  });
});

test('a line break in a name hides a file from no glob', async () => {
  const paths = ['\n.bicepparam', 'a\nb.bicepparam', 'c\u2028d/e.bicepparam'];
  const odd = memorySource(Object.fromEntries(paths.map((path) => [path, ''])));
  expect((await discover(odd, { path: '.' })).paths).toEqual(paths);
  expect((await discover(odd, { path: '.', exclude: ['**/*.bicepparam'] })).paths).toEqual([]);
});

test('a file whose ending is mistyped gets a warning, unless it is left out', async () => {
  const slips = memorySource({ 'apps/a.biceparam': '', 'apps/b.bicepparam': '', 'apps/old/c.biceparam': '' });
  expect((await discover(slips, { path: 'apps', exclude: ['old'] })).warnings).toEqual([
    'apps/a.biceparam is not deployed: if it is a parameter file, rename it to apps/a.bicepparam',
  ]);
});

describe('in a checkout', () => {
  async function discoverWith(link, target, selection) {
    await using scratch = await createScratch('links');
    const root = join(scratch.path, 'checkout');
    for (const file of ['real/a.bicepparam', 'lib/m.bicep', 'prod/b.bicepparam', '../outside/c.bicepparam']) {
      await mkdir(dirname(join(root, file)), { recursive: true });
      await writeFile(join(root, file), '');
    }
    await symlink(target, join(root, link));
    const tree = recordingTree(await folderTree(root));
    return await discover({ tree, describe: (path) => path }, { path: 'prod', ...selection });
  }

  test.each([
    ['prod/a.bicepparam', '../real/a.bicepparam'],
    ['prod/a.bicepparam', 'nowhere'],
    ['prod/eu', '../real'],
    ['prod/eu', '../../outside'],
    ['prod/eu', '../real', { include: ['**/a.*'] }],
    ['stage', 'real', { path: 'stage' }],
  ])('the link %s to %s is refused, since Flux would leave it out', async (...[link, target, selection]) => {
    expect((await failureOf(discoverWith(link, target, selection))).message).toMatch(
      new RegExp(`${link} is a symbolic link, which Flux leaves out of artifacts.*commit a copy`),
    );
  });

  test.each([
    ['prod/lib', '../lib', {}],
    ['prod/README.md', '../lib/m.bicep', {}],
    ['prod/loop', 'loop', {}],
    ['prod/eu', '../real', { exclude: ['eu'] }],
    ['prod/eu', '../../outside', { exclude: ['eu'] }],
    ['dev.bicepparam', 'real/a.bicepparam', {}],
  ])('the link %s to %s hides nothing that is selected', async (link, target, selection) => {
    expect((await discoverWith(link, target, selection)).paths).toEqual(['prod/b.bicepparam']);
  });
});
