import { expect, test } from '@jest/globals';
import { memoryTree } from '../pkg/base/source/memory-tree.ts';
import { nearMissFailures } from './near-misses.ts';

const failures = (...files) =>
  nearMissFailures(['dev/shop.bicepparam'], memoryTree(Object.fromEntries(files.map((path) => [path, '']))));

test.each([
  ...[
    'biceparam',
    'bicepparm',
    'bicepparam.txt',
    'bicep.param',
    'bicepparam ',
    'bicepparam~',
    'BicepPram',
    'bicepparameters',
    'bicep-params',
  ].map((ending) => [`dev/shop.${ending}`, 'dev/shop.bicepparam']),
  ['dev/shopbicepparam', 'dev/shop.bicepparam'],
  ['dev/shop,bicepparam', 'dev/shop.bicepparam'],
  ['dev/store.biceparam', 'dev/store.bicepparam'],
  ['dev/eu/shop.biceparam', 'dev/eu/shop.bicepparam'],
])('a file that has become %j stalls, and names %s', async (path, likelyName) => {
  expect(await failures(path, 'dev/shop.bicep')).toMatchObject([
    {
      kind: 'stalled',
      message: expect.stringContaining(
        `dev/shop.bicepparam has left, and ${path} looks like a mistyped parameter file: rename it to ${likelyName}.`,
      ),
    },
  ]);
});

test.each([
  [['dev/shop.bicepparam.bak', 'dev/shop.bicepparam.DISABLED', 'dev/shop.bicepparam.example']],
  [
    [
      'dev/shop.bicep',
      'dev/bicepconfig.json',
      'dev/shop.parameters.json',
      'dev/._shop.bicepparam',
      'dev/bicepparam.md',
    ],
  ],
  [['dev/store.bicepparam', 'dev/store.bicepparam.tmpl']],
  [['dev/shop.bicepparam', 'dev/store.biceparam']],
  [['prod/store.biceparam']],
])('%j holds no delete', async (files) => {
  expect(await failures(...files)).toEqual([]);
});
