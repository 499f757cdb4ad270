import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { Failure } from '../../base/failure.ts';
import { createScratch } from '../../base/scratch.ts';
import { memoryFile } from '../../base/source/memory-tree.ts';
import { propertyRuns } from '../../base/testing/property.ts';
import { DocumentReader } from '../scan/document.ts';
import { ScanError } from '../scan/lexer.ts';
import { scan } from '../scan/scan.ts';
import { ESCAPES, hidingPlaces, PLANTED, VARIABLES } from '../testing/hiding-places.ts';
import { memorySource } from '../testing/test-compiler.ts';
import { PATIENT_LIMITS } from '../testing/warm-bicep.ts';
import { StageRunner } from './stage-runner.ts';
import { planStage } from './stage.ts';

const scratch = await createScratch('hidden-reads');
for (const [name, text] of Object.entries(PLANTED)) await writeFile(join(scratch.path, name), text);
const runner = new StageRunner({
  bicepPath: 'bicep',
  folder: scratch.path,
  limits: PATIENT_LIMITS,
  bicepProcesses: 1,
});
afterAll(async () => {
  await runner.close();
  await scratch[Symbol.asyncDispose]();
});

async function stageOf(path, text) {
  const documents = new DocumentReader();
  const document = await documents.read({ source: memorySource({}), path }, memoryFile(text));
  return planStage(document, { documents, variables: VARIABLES });
}

async function leavesStage(stage, text) {
  const { kind, diagnostics = [] } = await runner.run(stage, { attempt: '' }, new AbortController().signal);
  // Bicep crashes on an archive that is absent.
  if (kind === 'crashed') return text.includes('absent.tgz');
  return kind === 'read outside' || diagnostics.some(({ message }) => /Could not find.*absent/.test(message));
}

function seemsHarmless(text) {
  try {
    return scan(text).references.length === 0;
  } catch (error) {
    if (error instanceof ScanError) return false;
    throw error;
  }
}

test.each(Object.entries(ESCAPES).flatMap(([ending, texts]) => texts.map((text) => [ending, text])))(
  'the fuzzer would notice if a %s file were staged with %j',
  async (ending, text) => {
    const stage = await stageOf(`main${ending}`, '');
    Object.assign(stage.files[0], { document: undefined, content: memoryFile(text) });
    expect(await leavesStage(stage, text)).toBe(true);
  },
);

test('whatever the scanner accepts, Bicep reads only what was staged', async () => {
  const property = fc.asyncProperty(hidingPlaces(seemsHarmless), async ({ path, text }) => {
    try {
      expect(await leavesStage(await stageOf(path, text), text)).toBe(false);
    } catch (error) {
      // A file that is refused does not count as a run.
      fc.pre(!(error instanceof Failure && error.reason === 'BuildFailed'));
      throw error;
    }
  });
  await fc.assert(property, propertyRuns(3, 200));
});
