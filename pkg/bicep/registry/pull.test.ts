import { expect, test } from '@jest/globals';
import { memoryFile } from '../../base/source/memory-tree.ts';
import { RADIUS_TYPES } from './address.ts';
import { obtain } from './pull.ts';

const [held, published] = [memoryFile('held'), memoryFile('published')];
const registries = { allows: () => true, pull: async () => ({ file: published }) };

test.each([
  [RADIUS_TYPES, held, held],
  [RADIUS_TYPES, undefined, published],
  [RADIUS_TYPES.replace(/[\d.]+$/, 'latest'), held, published],
])(
  '%#: only the very types that are built in spare the registry: %s',
  async (written, radiusTypes, expected) => {
    const { content, warning } = await obtain(
      { written, kind: 'extension', at: () => '' },
      { registries, radiusTypes },
    );
    expect([content.digest, warning]).toEqual([expected.digest, undefined]);
  },
);
