import { expect, test } from '@jest/globals';
import { memoryFile } from '../../base/source/memory-tree.ts';
import { DocumentReader } from '../scan/document.ts';
import { memorySource } from '../testing/test-compiler.ts';
import { stagedText } from './staged-text.ts';

/** Stages a text in which the word `HERE` is replaced. */
async function stage(text, replacement) {
  const place = { source: memorySource({}), path: 'a.bicepparam' };
  const document = await new DocumentReader().read(place, memoryFile(text));
  const start = text.indexOf('HERE');
  return stagedText(document, [{ start, end: start + 4, text: replacement }], new Set(['c0/f1.txt']));
}

test('an edit may name a staged file', async () => {
  expect(await stage('var a = HERE', "loadTextContent('../c0/f1.txt')")).toBe(
    "var a = loadTextContent('../c0/f1.txt')",
  );
});

test.each([
  ['uncovers a load', "var s = ''HERE\nvar t = '''\nvar a = loadTextContent('x')\n// '''", "'v'", '3:25'],
  ['names a file that is not staged', 'var a = HERE', "loadTextContent('../c0/f2.txt')", '1:9'],
  ['names a template', '\nusing HERE', "'a.bicep'", '2:7'],
  ['reads a variable', 'var a = HERE', "readEnvironmentVariable('PATH')", '1:9'],
  ['leaves a string open', 'var a = HERE', "'hunter2", '1:9'],
])('an edit that %s is refused', async (_name, text, replacement, at) => {
  await expect(stage(text, replacement)).rejects.toThrow(`a.bicepparam:${at}: this cannot be checked once`);
});
