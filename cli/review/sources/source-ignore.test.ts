import { expect, test } from '@jest/globals';
import { memoryTree } from '../../../pkg/base/source/memory-tree.ts';
import { asPacked } from './source-ignore.ts';

const PATHS = [
  '.github/a.bicep',
  '.gitignore',
  'a (1).bicep',
  'dev/a.bicep',
  'dev/logo.png',
  'prod/dev/a.bicep',
];
const treeWith = (more) => memoryTree({ ...Object.fromEntries(PATHS.map((path) => [path, ''])), ...more });
async function leftOut(more, kind = 'GitRepository', spec = {}) {
  const kept = await asPacked(treeWith(more), kind, spec).list('');
  return PATHS.filter((path) => !kept.includes(path));
}

test('the defaults apply until the source has a pattern, in any folder or in its spec', async () => {
  expect(await leftOut({ '.sourceignore': '# none\n' })).toEqual([
    '.github/a.bicep',
    '.gitignore',
    'dev/logo.png',
  ]);
  expect(await leftOut({ 'prod/.sourceignore': 'x' })).toEqual(['.gitignore']);
  expect(await leftOut({}, 'OCIRepository', { ignore: 'x' })).toEqual(['.gitignore']);
  expect(await leftOut({}, 'Bucket')).toEqual([]);
  expect(await leftOut({ '.sourceignore': '*' }, 'ConfigMap')).toEqual([]);
});

test.each([
  ['dev/', ['dev/a.bicep', 'dev/logo.png', 'prod/dev/a.bicep']],
  ['/dev  \r\n', ['dev/a.bicep', 'dev/logo.png']],
  ['a.bicep/', []],
  ['prod/**/*.bicep', ['prod/dev/a.bicep']],
  ['a (?).bicep', ['a (1).bicep']],
  ['[k-m]ogo.*\n[', ['dev/logo.png']],
  ['/*\n!/dev/a.bicep\n!/prod', ['.github/a.bicep', 'a (1).bicep', 'dev/logo.png']],
])('%j leaves out %j', async (text, paths) => {
  expect((await leftOut({ '.sourceignore': text })).filter((path) => path !== '.gitignore')).toEqual(paths);
});

test('a deeper file wins over a higher one, and the spec over both', async () => {
  const files = { '.sourceignore': '*.bicep', 'prod/.sourceignore': '!/dev' };
  expect(await leftOut(files, 'GitRepository', { ignore: '!a (1).bicep' })).toEqual([
    '.github/a.bicep',
    '.gitignore',
    'dev/a.bicep',
  ]);
});

test('what is left out is absent, and the tree says why', async () => {
  const tree = asPacked(treeWith({ '.sourceignore': '\n/prod' }), 'GitRepository');
  expect([await tree.hasFolder('prod'), await tree.file('prod/dev/a.bicep')]).toEqual([false, undefined]);
  expect(await tree.whyLeftOut('prod')).toContain('line 2 of .sourceignore');
  expect(await leftOut({}, 'GitRepository', { sparseCheckout: ['./prod'] })).toEqual(PATHS.slice(0, -1));
});
