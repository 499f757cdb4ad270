import { expect, test } from '@jest/globals';
import { lackForDebianRoot, runInDebianRoot } from '../../harness/debian-root.ts';

const MARKER = 'planted-outside-the-source';

const lack = lackForDebianRoot();
if (lack) process.stderr.write(`\nNOT TESTED: ${lack}, so Bicep was not run under Landlock\n`);
const testInRoot = lack ? test.skip : test;

const run = async (program, kernel) =>
  JSON.parse(await runInDebianRoot(`e2e/harness/${program}.ts`, [MARKER], kernel));

const read = expect.stringContaining(MARKER);
const denied = expect.stringMatching(new RegExp(`^(?!.*${MARKER}).*denied`));

testInRoot('the kernel alone keeps Bicep to its staged files', async () => {
  expect(await run('unchecked-bicep', { hasLandlock: true })).toEqual({
    user: 65534,
    confinement: { isConfined: true },
    reads: { staged: read, file: denied, otherRelease: denied, jsonModule: denied, parentProcess: denied },
    hasWritten: false,
  });
});

testInRoot("a confined Bicep compiles Radius's types and a parameter file", async () => {
  expect(await run('warm-bicep', { hasLandlock: true })).toEqual({ isConfined: true });
});

testInRoot(
  'on a kernel without Landlock, Bicep runs, reaches all of that, and the cause is known',
  async () => {
    expect(await run('unchecked-bicep', { hasLandlock: false })).toEqual({
      user: 65534,
      confinement: { isConfined: false, cause: expect.stringMatching(/landlock.*not implemented/i) },
      reads: { staged: read, file: read, otherRelease: read, jsonModule: read, parentProcess: read },
      hasWritten: true,
    });
  },
);
