import { relative } from 'node:path';
import { expect, test } from '@jest/globals';
import { annotations } from './github.ts';

test('each located line of a message is an annotation of its file, if that is on disk', () => {
  const file = relative(process.env.GITHUB_WORKSPACE ?? '.', import.meta.filename);
  const message = '[Git/app] github.test.ts:3:4: one\nmore\ngone.bicep:1:1: two';
  expect(annotations('error', [message], [['[Git/app] ', import.meta.dirname]])).toBe(
    `::error file=${file},line=3,col=4::[Git/app] github.test.ts:3:4: one%0Amore\n::error::gone.bicep:1:1: two\n`,
  );
});

test('no text of a message becomes a command', () => {
  expect(annotations('warning', ['100%0A\r\n::add-mask::x ##[group]'])).toBe(
    '::warning::100%250A\\u000d%0A::add-mask::x ##\\u005bgroup]\n',
  );
});
