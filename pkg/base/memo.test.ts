import { expect, test } from '@jest/globals';
import { memo } from './memo.ts';

test('callers of one key share the work, its failure too, until the key is deleted', async () => {
  const cache = new Map();
  let calls = 0;
  const read = (key) => memo(cache, key, () => Promise.reject(new Error(`${key} ${++calls}`)));
  const messages = (...keys) => Promise.all(keys.map((key) => read(key).catch(({ message }) => message)));
  expect(await messages('a', 'a', 'b')).toEqual(['a 1', 'a 1', 'b 2']);
  cache.delete('b');
  expect(await messages('a', 'b')).toEqual(['a 1', 'b 3']);
});
