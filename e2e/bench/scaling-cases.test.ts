import { expect, test } from '@jest/globals';
import { createScratch } from '../../pkg/base/scratch.ts';
import { SCALING_CASES } from './scaling-cases.ts';

// CI runs no benchmark, so nothing else would notice that a case no longer fits the controller.
test.each(Object.keys(SCALING_CASES))('the case "%s" does its work at a small size', async (name) => {
  await using scratch = await createScratch('scaling');
  const work = await SCALING_CASES[name].prepare(10, scratch.path);
  expect(await work()).toBeDefined();
});
