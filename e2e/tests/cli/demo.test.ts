import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { outputOf } from '../../harness/program.ts';

test('the demo ends with ten pods, shows the prune, and leaves nothing behind', async () => {
  const TMPDIR = await mkdtemp(join(tmpdir(), 'demo-'));
  try {
    const output = await outputOf(process.execPath, [join(import.meta.dirname, '../../demo.ts')], {
      env: { TMPDIR },
    });
    expect(output.match(/^ +web-\S+ +1\/1 +Running/gm)).toHaveLength(10);
    expect(output).toMatch(
      /DELETE Applications.Core\/containers\/web\n.*DELETE Applications.Core\/applications\/shop/,
    );
    expect(await readdir(TMPDIR)).toEqual([]);
  } finally {
    await rm(TMPDIR, { recursive: true });
  }
});
