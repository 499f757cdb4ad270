import { expect, test } from '@jest/globals';
import { memorySource } from '../bicep/testing/test-compiler.ts';
import { failureOf } from '../base/testing/failure-of.ts';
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
    'lib holds no parameter file, so nothing is deployed and what was is pruned: to deploy lib/m.bicep, add a .bicepparam file that uses it',
  ],
  [{ path: '.', include: ['nothing'] }, 'include and exclude select no parameter file in ./'],
])('%j selects nothing, and says why', async (selection, emptyBecause) => {
  expect(await discover(source, selection)).toEqual({ paths: [], emptyBecause });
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
