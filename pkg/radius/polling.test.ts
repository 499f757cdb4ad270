import { expect, test } from '@jest/globals';
import { pollDelay } from './polling.ts';

test('polling starts when Radius may have begun, is fast then, and slows down', () => {
  expect([0, 100, 900, 8100, 3_600_000].map((ms) => pollDelay(ms))).toEqual([100, 20, 100, 1000, 5000]);
});
