// What stands when the scanner is wrong: here it finds nothing at all.
import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, expect, jest, test } from '@jest/globals';
import { createScratch } from '../base/scratch.ts';
import { failureOf } from '../base/testing/failure-of.ts';

// With a query, it is another module than the one that is replaced.
const real = await import('./scan/scan.ts?real');
const findNothing = () => real.scan('');
jest.unstable_mockModule('./scan/scan.ts', () => ({ ...real, scan: findNothing, scanTokens: findNothing }));
const { openTestCompiler } = await import('./testing/test-compiler.ts');

const MARKER = 'planted-outside-the-source';
const DISCARDED = ':1:1: Bicep reached for a file that was not staged, so its answer was discarded';

const outside = await createScratch('outside');
// Bicep turns paths into URIs and back, which must not make a staged file look like another.
const folder = join(outside.path, 'a b%20é#');
await mkdir(folder);
const bicep = await openTestCompiler(undefined, { folder });
afterAll(async () => {
  await bicep[Symbol.asyncDispose]();
  await outside[Symbol.asyncDispose]();
});

/** From any folder, this leads to the path. */
const up = (path) => '../'.repeat(20) + path.slice(1);

async function plant(name, text) {
  await writeFile(join(outside.path, name), text);
  return up(join(outside.path, name));
}
const text = await plant('a.txt', MARKER);
const template = await plant('a.bicep', `@export()\nvar a = '${MARKER}'\noutput b string = a`);
const parameters = await plant('a.bicepparam', `using none\nparam a = '${MARKER}'`);

test('a file that reads nothing else compiles', async () => {
  expect((await bicep.compile({ 'a.bicep': 'output a int = 1' })).output.outputs.a.value).toBe(1);
});

test.each([
  ['a.bicep', `output a string = loadTextContent('${text}')`],
  ['a.bicep', `output a int = loadTextContent('${text}')`],
  ['a.bicep', `var path = '${text}'\noutput a string = loadFileAsBase64(path)`],
  ['a.bicep', `output a string = loadYamlContent('${text}')`],
  ['a.bicep', `output a string = loadJsonContent('${text}')`],
  ['a.bicep', `module m '${template}' = { name: 'm' }`],
  ['a.bicep', `import { a } from '${template}'\noutput b string = a`],
  ['a.bicepparam', `using none\nparam a = loadTextContent('${text}')`],
  ['a.bicepparam', `using none\nextends '${parameters}'`],
  ['a.bicepparam', `using '${template}'`],
])("Bicep's own list stalls %s with %j", async (name, content) => {
  const { kind, reason, message } = await failureOf(bicep.compile({ [name]: content }));
  expect([kind, reason]).toEqual(['stalled', 'BuildFailed']);
  expect(message).toContain(name + DISCARDED);
  expect(message).not.toMatch(/planted|outside-/);
});

test('the cache has only the refusal', async () => {
  const files = { 'a.bicep': `output again string = loadTextContent('${text}')` };
  const first = await failureOf(bicep.compile(files));
  expect([await failureOf(bicep.compile(files)), bicep.lookups.at(-1)]).toEqual([first, true]);
  expect(first.message).toContain(DISCARDED);
});

test("the files that are staged for another release's compile are outside too", async () => {
  await using own = await openTestCompiler();
  await own.compile({ 'a.bicep': '' });
  const workspace = (await readdir(own.folder)).find((name) => name.startsWith('workspace-'));
  await mkdir(join(own.folder, workspace, 'stage-other/c0'), { recursive: true });
  await writeFile(join(own.folder, workspace, 'stage-other/c0/f1.txt'), MARKER);
  const files = { 'a.bicep': "output a string = loadTextContent('../../stage-other/c0/f1.txt')" };
  expect((await failureOf(own.compile(files))).message).toContain(DISCARDED);
});
